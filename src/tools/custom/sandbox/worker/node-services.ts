// The built-ins that QuickJS lacks, computed by Node. Each is a function from JSON to JSON that keeps no state and does
// no I/O. Every name from the sandbox is looked up in an allowlist. Bytes travel as Latin-1 text.
import { createHash, randomBytes, randomUUID } from 'node:crypto';
import { INTL_METHODS, SEARCH_PARAMS_METHODS, URL_PARTS } from '../node-members.js';
import { SANDBOX_LIBRARIES_SOURCE } from './quickjs.js';

type Methods = Record<string, (...args: unknown[]) => unknown>;

const MAX_RANDOM_BYTES = 65_536;
const HASHES = ['SHA-1', 'SHA-256', 'SHA-384', 'SHA-512'];

const SERVICES = {
  libraries: () => SANDBOX_LIBRARIES_SOURCE,
  url(input: string, base?: string, part?: string, value?: string) {
    const url = new URL(input, base);
    if (part !== undefined) Reflect.set(url, requireOneOf(URL_PARTS, part), value);
    return Object.fromEntries(URL_PARTS.map((each) => [each, url[each]]));
  },
  search(init: string | string[][], method: string, args: string[]) {
    const params = new URLSearchParams(init);
    const result = (params as unknown as Methods)[requireOneOf(SEARCH_PARAMS_METHODS, method)]?.(...args);
    return { result, text: params.toString(), pairs: [...params] };
  },
  intl(kind: string, locales: unknown, options: unknown, method: string, args: unknown[]) {
    const known = requireOneOf(Object.keys(INTL_METHODS), kind) as keyof typeof INTL_METHODS;
    const formatter: Methods = Reflect.construct(Intl[known], [locales, options]);
    return formatter[requireOneOf(['resolvedOptions', ...INTL_METHODS[known]], method)]?.(...args);
  },
  dateText(time: number | null, method: string, locales?: string, options?: Intl.DateTimeFormatOptions) {
    const known = requireOneOf(['toLocaleString', 'toLocaleDateString', 'toLocaleTimeString'] as const, method);
    return new Date(time ?? Number.NaN)[known](locales, options);
  },
  parseDate: (text: string) => Date.parse(text),
  atob: (text: string) => atob(text),
  btoa: (text: string) => btoa(text),
  encode: (text: string) => Buffer.from(String(text)).toString('latin1'),
  decode: (bytes: string, encoding?: string, options?: TextDecoderOptions) =>
    new TextDecoder(encoding, options).decode(bytesOf(bytes)),
  uuid: () => randomUUID(),
  random(length: number) {
    if (length > MAX_RANDOM_BYTES) throw new RangeError(`At most ${MAX_RANDOM_BYTES} random bytes come at once.`);
    return randomBytes(length).toString('latin1');
  },
  digest: (hash: string, bytes: string) =>
    createHash(requireOneOf(HASHES, hash)).update(bytesOf(bytes)).digest().toString('latin1'),
};

/** Computes a built-in that the sandbox has asked for by name, such as parsing a URL. Throws for any other name. */
export function callNodeService(name: string, args: unknown[]): unknown {
  return (SERVICES as unknown as Methods)[requireOneOf(Object.keys(SERVICES), name)]?.(...args);
}

function requireOneOf<Name extends string>(names: readonly Name[], name: unknown): Name {
  const known = names.find((each) => each === name);
  if (!known) throw new TypeError(`${JSON.stringify(name)} is not supported in a custom tool.`);
  return known;
}

function bytesOf(text: string): Buffer {
  return Buffer.from(String(text), 'latin1');
}
