// The helpers of a `cdp` tool, as its code sees them. tools/custom/helpers does the work, and validates every argument.

import { ignore } from '../../../../util/ignore.js';

type CallHelper = (helper: string, args: unknown[]) => Promise<unknown>;
/** A function such as `click` or `js` that a `cdp` tool's code calls. */
export type SandboxHelper = (...args: unknown[]) => Promise<unknown>;

const FORWARDED_HELPERS = [
  'accessibilitySnapshot',
  'captureScreenshot',
  'cdp',
  'click',
  'closeTab',
  'currentTab',
  'drainEvents',
  'ensureRealTab',
  'fillInput',
  'gotoUrl',
  'httpGet',
  'iframeTarget',
  'listTabs',
  'newTab',
  'pageInfo',
  'pressKey',
  'scroll',
  'switchTab',
  'typeText',
  'uploadFile',
  'waitForElement',
  'waitForLoad',
  'waitForNetworkIdle',
  'waitMs',
];
/** The source of a method, as in `{ read() {} }`, is no expression. */
const METHOD = /^(async\s+)?\*?\s*(?!function\b|async\s*\()[\w$]+\s*\(/;

/**
 * Creates the helper functions of a `cdp` tool, by name. `use` has to forward calls in the order in which they are
 * made.
 */
export function createSandboxHelpers(use: CallHelper): Record<string, SandboxHelper> {
  let lastWait = 0;

  async function js(code: unknown, options?: unknown): Promise<unknown> {
    const [arg, rest] = takeOption(options, 'arg');
    if (typeof code === 'function') return use('js', [`(${sourceOf(code)})(${literalOf(arg, [])})`, rest]);
    if (typeof code !== 'string') throw new Error('js: give an expression as a string, or a function.');
    if (arg !== undefined) throw new Error('js: arg is for a function, and an expression takes none.');
    return use('js', [code, rest]);
  }

  /**
   * The predicate runs here. From the first poll until `endWait`, the main thread buffers events under the wait's
   * number.
   */
  async function waitForEvent(method: unknown, options?: unknown): Promise<unknown> {
    const [predicate = () => true, rest] = takeOption(options, 'predicate');
    if (typeof predicate !== 'function') throw new Error('waitForEvent: predicate must be a function.');
    const wait = ++lastWait;
    try {
      for (;;) {
        const events = (await use('waitForEvent', [wait, method, rest])) as unknown[];
        if (!events.length) return null;
        const event = events.find((each) => predicate(each));
        if (event) return event;
      }
    } finally {
      use('endWait', [wait]).catch(ignore());
    }
  }

  const helpers: Record<string, SandboxHelper> = { js, waitForEvent };
  for (const name of FORWARDED_HELPERS) helpers[name] = (...args) => use(name, args);
  return helpers;
}

/** Splits one option from the rest. A value that is not an object stays as it is, for the main thread to refuse. */
function takeOption(options: unknown, name: string): [unknown, unknown] {
  if (!isPlain(options)) return [undefined, options];
  const { [name]: taken, ...rest } = options;
  return [taken, rest];
}

function isPlain(value: unknown): value is Record<string, unknown> {
  return Object.prototype.toString.call(value) === '[object Object]';
}

function sourceOf(code: unknown): string {
  const source = Function.prototype.toString.call(code).trim();
  if (/^class\b|\{\s*\[native code\]\s*\}$/.test(source))
    throw new Error('js: a class, or a built-in or bound function, has no source to run in the page.');
  return METHOD.test(source) ? `Object.values({${source}\n})[0]` : `${source}\n`;
}

/** A JavaScript literal for the value, with what JSON would lose: undefined, NaN, -0 and big integers. */
function literalOf(value: unknown, around: unknown[]): string {
  if (typeof value === 'string') return JSON.stringify(value);
  if (typeof value === 'bigint') return `${value}n`;
  if (Object.is(value, -0)) return '-0';
  if (value === undefined || value === null || typeof value === 'number' || typeof value === 'boolean')
    return String(value);
  if (around.includes(value)) throw new Error('js: arg must not contain itself.');
  const within = [...around, value];
  if (Array.isArray(value)) return `[${Array.from(value, (item) => literalOf(item, within)).join()}]`;
  if (!isPlain(value)) throw new Error('js: arg may hold only plain objects, arrays and primitive values.');
  // In brackets, __proto__ is a name like any other.
  const members = Object.keys(value).map((key) => `[${JSON.stringify(key)}]:${literalOf(value[key], within)}`);
  return `{${members.join()}}`;
}
