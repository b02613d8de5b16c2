// The sandbox's globals for bytes, encodings and crypto. Node does the work, through the worker.
import { callWorker } from './worker-bridge.js';

type Bytes = ArrayBuffer | ArrayBufferView;

const CHARACTERS_AT_ONCE = 8192;

/** Implements the standard `TextEncoder` for custom tools, since QuickJS has none. */
export class TextEncoder {
  readonly encoding = 'utf-8';

  encode(text: unknown = ''): Uint8Array {
    return bytesOf(callWorker('encode', String(text)));
  }
}

/** Implements the standard `TextDecoder` for custom tools, since QuickJS has none. */
export class TextDecoder {
  readonly encoding: string;
  readonly #options: unknown;

  constructor(encoding = 'utf-8', options?: unknown) {
    this.encoding = encoding;
    this.#options = options;
  }

  decode(bytes: Bytes = new Uint8Array(), options?: { stream?: boolean }): string {
    if (options?.stream) throw new TypeError('"stream" is not supported in a custom tool. Decode all bytes at once.');
    return callWorker('decode', textOf(bytes), this.encoding, this.#options);
  }
}

/** Implements the standard `atob` for custom tools, since QuickJS has none. */
export const atob = (text: unknown): string => callWorker('atob', String(text));
/** Implements the standard `btoa` for custom tools, since QuickJS has none. */
export const btoa = (text: unknown): string => callWorker('btoa', String(text));

/** Implements part of the standard `crypto` for custom tools, since QuickJS has none. */
export const crypto = {
  randomUUID: (): string => callWorker('uuid'),
  getRandomValues(array: ArrayBufferView): ArrayBufferView {
    viewOf(array).set(bytesOf(callWorker('random', array.byteLength)));
    return array;
  },
  subtle: {
    async digest(hash: string | { name: string }, bytes: Bytes): Promise<ArrayBufferLike> {
      const name = typeof hash === 'string' ? hash : hash.name;
      return bytesOf(callWorker('digest', name.toUpperCase(), textOf(bytes))).buffer;
    },
  },
};

function viewOf(bytes: Bytes): Uint8Array {
  return ArrayBuffer.isView(bytes)
    ? new Uint8Array(bytes.buffer, bytes.byteOffset, bytes.byteLength)
    : new Uint8Array(bytes);
}

function textOf(bytes: Bytes): string {
  const view = viewOf(bytes);
  let text = '';
  for (let at = 0; at < view.length; at += CHARACTERS_AT_ONCE)
    text += Reflect.apply(String.fromCharCode, String, view.subarray(at, at + CHARACTERS_AT_ONCE));
  return text;
}

function bytesOf(text: string): Uint8Array {
  return new Uint8Array(text.length).map((_, index) => text.charCodeAt(index));
}
