/**
 * A page that registers tools natively. `script` can use `tool(name, execute, rest?)`, which returns the function that
 * withdraws the tool, and `seen`, a list that the tool "seen" answers with.
 */
export const toolPage = (script, html = '') => `<title>Test page</title>${html}<script>
  const seen = [];
  function tool(name, execute, rest) {
    const life = new AbortController();
    document.modelContext.registerTool({ name, description: 'About ' + name, execute, ...rest }, { signal: life.signal });
    return () => life.abort();
  }
  ${script}
</script>`;

/** Tools that most tests need. "hang" notes in `seen` when it begins, and when it is canceled. */
export const COMMON_TOOLS = `
  tool('echo', (input) => input, { inputSchema: { type: 'object', properties: { text: { type: 'string' } } } });
  tool('seen', () => seen, { annotations: { readOnlyHint: true } });
  tool('hang', ({ id }, { signal }) => new Promise(() => {
    seen.push('began ' + id);
    signal.onabort = () => seen.push('canceled ' + id);
  }));
  tool('add', ({ name }) => void tool(name, () => name));
`;
