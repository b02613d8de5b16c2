import { expect } from 'vitest';
import { withLimits } from '../support/limits.js';
import { sharedBridge } from '../support/shared-bridge.js';

const step = (kind) => (target, value) => ({ do: kind, target, value });
export const [click, fill, select, check, uncheck, hover, drag, scroll, upload] =
  'click fill select check uncheck hover drag scroll upload'.split(' ').map(step);
export const press = (value, target) => ({ do: 'press', target, value });
export const wait = (value) => ({ do: 'wait', value });

/** References depend on what was read before. */
export const plain = (text) => text.replace(/(?<!\\)\[e\d+ /g, '[');

export function referenceOf(text, control) {
  const [, reference] = new RegExp(`\\[(e\\d+) ${control}`).exec(text) ?? [];
  expect(reference, `${control} in ${text}`).toBeDefined();
  return reference;
}

/** What an agent does with page access, through a client's `call`. */
export function withPageAccess(mcp) {
  async function answer(steps, isError) {
    const result = await mcp.call('webmcp_act', { steps });
    const text = result.content.map((part) => part.text).join('\n');
    expect(Boolean(result.isError), text).toBe(isError);
    return text;
  }
  return Object.assign(mcp, {
    /** The page's own text, without the lines about it. */
    read: async (input) => (await mcp.call('webmcp_read_page', input)).content[0].text.replace(/^[\s\S]*?\n\n/, ''),
    act: (...steps) => answer(steps, false),
    failure: (...steps) => answer(steps, true),
  });
}

export const sharedAgent = (args, options) => withPageAccess(sharedBridge(args, options));

/** Options for pages on which a target is ready at once or never, so that waiting long for it only costs time. */
export const STILL_PAGES = { reusesTab: true, env: withLimits({ MAX_TARGET_WAIT_MS: 1000 }) };
