// URLs are kept here as text, and Node's own parser does all the work on them.
import { logIgnored } from '../../../../util/ignore.js';
import { SEARCH_PARAMS_METHODS, URL_PARTS } from '../node-members.js';
import { callWorker } from './worker-bridge.js';

type Pair = [string, string];
type Parts = Record<(typeof URL_PARTS)[number], string>;

const reset = Symbol();
const onChange = Symbol();

/** The sandbox's `URLSearchParams`, which delegates to Node's. */
export class URLSearchParams {
  #pairs: Pair[] = [];
  [onChange]?: (text: string) => void;

  static {
    for (const method of SEARCH_PARAMS_METHODS) {
      const changes = !/^(get|has|to)/.test(method);
      function value(this: URLSearchParams, ...args: unknown[]): unknown {
        const { result, text } = this.#ask(this.#pairs, method, args);
        if (changes) this[onChange]?.(text);
        return result;
      }
      Object.defineProperty(URLSearchParams.prototype, method, { value, writable: true, configurable: true });
    }
  }

  constructor(init: unknown = '') {
    if (typeof init !== 'object' || !init) this[reset](String(init ?? ''));
    else {
      const pairs = Symbol.iterator in init ? [...(init as Iterable<unknown[]>)] : Object.entries(init);
      const texts = pairs.map((pair) => Array.from(pair, String));
      this.#ask(texts, 'toString', []);
    }
  }

  get size(): number {
    return this.#pairs.length;
  }

  *entries(): Generator<Pair> {
    for (let index = 0; index < this.#pairs.length; index++) yield [...(this.#pairs[index] as Pair)];
  }

  *keys(): Generator<string> {
    for (const [key] of this) yield key;
  }

  *values(): Generator<string> {
    for (const [, value] of this) yield value;
  }

  forEach(callback: (value: string, key: string, params: this) => void, that?: unknown): void {
    for (const [key, value] of this) callback.call(that, value, key, this);
  }

  [Symbol.iterator](): Generator<Pair> {
    return this.entries();
  }

  [reset](text: string): void {
    this.#ask(text, 'toString', []);
  }

  #ask(init: string | string[][], method: string, args: unknown[]): { result: unknown; text: string } {
    const answer = callWorker<{ result: unknown; text: string; pairs: Pair[] }>(
      'search',
      init,
      method,
      args.map(String),
    );
    this.#pairs = answer.pairs;
    return answer;
  }
}

/** The sandbox's `URL`, which delegates to Node's. */
export class URL {
  #parts: Parts;
  #params?: URLSearchParams;

  static {
    for (const part of URL_PARTS) {
      Object.defineProperty(URL.prototype, part, {
        get(this: URL) {
          return this.#parts[part];
        },
        set(this: URL, value: unknown) {
          this.#set(part, String(value));
          this.#params?.[reset](this.#parts.search);
        },
      });
    }
  }

  static parse(input: unknown, base?: unknown): URL | null {
    try {
      return new URL(input, base);
    } catch (error) {
      logIgnored(error);
      return null;
    }
  }

  static canParse(input: unknown, base?: unknown): boolean {
    return URL.parse(input, base) !== null;
  }

  constructor(input: unknown, base?: unknown) {
    this.#parts = callWorker('url', String(input), base === undefined ? base : String(base));
  }

  get searchParams(): URLSearchParams {
    if (!this.#params) {
      this.#params = new URLSearchParams(this.#parts.search);
      this.#params[onChange] = (text) => this.#set('search', text);
    }
    return this.#params;
  }

  toString(): string {
    return this.#parts.href;
  }

  toJSON(): string {
    return this.#parts.href;
  }

  #set(part: string, value: string): void {
    this.#parts = callWorker('url', this.#parts.href, undefined, part, value);
  }
}
