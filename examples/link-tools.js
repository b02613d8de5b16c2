// Tools for a site that has none: pagewire mcp --inject 'example.com=examples/link-tools.js'
await document.modelContext.registerTool({
  name: 'find_links',
  description: `List the links on "${document.title}" whose text contains a word.`,
  inputSchema: {
    type: 'object',
    properties: { word: { type: 'string', description: 'The word to look for, in any case' } },
    required: ['word'],
  },
  annotations: { readOnlyHint: true, untrustedContentHint: true },
  execute: ({ word }) =>
    [...document.links]
      .filter((link) => link.text.toLowerCase().includes(word.toLowerCase()))
      .map((link) => ({ text: link.text, url: link.href })),
});
