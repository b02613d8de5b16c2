// The bundle holds on to the real JSON and Promise, whatever the page does to them later. It also passes over the
// toJSON that some old libraries give to arrays.
const PRISTINE_JSON = `(({ parse, stringify }) => ({
  parse,
  stringify: (value, replacer, space) => stringify(value, 'toJSON' in [] ? function (key, part) {
    const real = Array.isArray(this[key]) ? this[key] : part;
    return replacer ? replacer(key, real) : real;
  } : replacer, space),
}))(globalThis.JSON ?? {})`;
const PRISTINE_PROMISE = '(async () => {})().constructor';

/** Wraps a bundle for a page's main world, so that it keeps the real `JSON` and `Promise` if the page replaces them. */
export function wrapWithPristineGlobals(code: string): string {
  return `((JSON, Promise) => {${code}})(${PRISTINE_JSON}, ${PRISTINE_PROMISE})`;
}
