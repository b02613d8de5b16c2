// Globals that few tools use. Parsing them takes longer than a tool's whole file, so it waits for their first use.
import { Buffer } from 'buffer/index.js';

export { default as structuredClone } from '@ungap/structured-clone';
export { Buffer };

// The library reads base64url as base64, but does not know it by name.
const { from, prototype } = Buffer;
const write = prototype.toString;
const known = (encoding: unknown): unknown => (encoding === 'base64url' ? 'base64' : encoding);

Buffer.from = (value: unknown, encoding?: unknown, length?: unknown) =>
  Reflect.apply(from, Buffer, [value, known(encoding), length]);

prototype.toString = function (encoding, ...range) {
  const text: string = Reflect.apply(write, this, [known(encoding), ...range]);
  return encoding === 'base64url' ? text.replaceAll('+', '-').replaceAll('/', '_').replaceAll('=', '') : text;
};
