export const script = (code) => `<script>${code}</script>`;

/** The source of a tool. `execute` is the source of its handler, and `more` that of other members. */
export const tool = (name, execute = `() => '${name} ran'`, more = '') =>
  `({ name: '${name}', description: 'About ${name}.', execute: ${execute}, ${more} })`;

/** A script that registers these tools with `document.modelContext`. */
export const native = (...tools) =>
  script(tools.map((each) => `document.modelContext.registerTool(${each});`).join(''));

/** A script that puts these tools in a site's home-made registry, which has no change event. */
export const ownRegistry = (...tools) => script(`navigator.modelContext = { tools: [${tools}] };`);
