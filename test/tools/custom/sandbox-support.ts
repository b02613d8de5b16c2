import { onTestFinished } from 'vitest';
import { CustomTools } from '../../../src/tools/custom/custom-tools.js';

export const PAGE = 'https://shop.test/teas';
export const FRAME = { frame_id: 'F', session_id: 'S', target_id: null, top_target_id: 'T', url: PAGE };

/** A definition as source. `execute` is the whole member, so that it can be a method too. */
export function definition({
  name = 'probe',
  kind = 'cdp',
  patterns = '["https://shop.test/*"]',
  tool = {},
  execute = 'execute: async () => 1',
} = {}) {
  const metadata = JSON.stringify({ name, description: 'For a test.', inputSchema: { type: 'object' }, ...tool });
  return `{ kind: "${kind}", match: { url_patterns: ${patterns} }, tool: ${metadata},\n${execute}\n}`;
}

export const toolFile = (options?) => `[${definition(options)}]`;

export function newCatalogue(onChange = () => {}, cache?) {
  const catalogue = new CustomTools(onChange, cache);
  onTestFinished(() => catalogue.close());
  return catalogue;
}

let lastNamespace = 0;

/** Makes a `cdp` tool of a body and calls it. `use` stands where the browser would be. */
export async function runBody(
  catalogue,
  body,
  { tool, use = async () => {}, input = {}, frames = [FRAME], signal } = {},
) {
  const source = toolFile({ tool, execute: `execute: async (input, context) => { ${body} }` });
  const { added } = await catalogue.add({ namespace: `n${++lastNamespace}`, source });
  return added[0].run({ frames: async () => frames, callHelper: use }, input, signal ?? new AbortController().signal);
}
