// A limit is an exported number whose name begins with MAX_, MIN_ or DEFAULT_. In code that runs in Node, a test can set
// one with the variable PAGEWIRE_TEST_<name>, so that it need not fill or wait for the real one. Bundles for browsers keep
// the plain numbers, since a page must not be able to change them.
import { readdirSync, readFileSync } from 'node:fs';
import { extname, join } from 'node:path';

const LIMIT = /^export const (?!DEFAULT_PORT)((?:MAX|MIN|DEFAULT)_\w+) = ([\d_]+);/gm;

/** Every limit in src/, as `[name, value]`. */
export function declaredLimits() {
  return readdirSync('src', { recursive: true })
    .filter((file) => /\.tsx?$/.test(file))
    .flatMap((file) => [...readFileSync(join('src', file), 'utf8').matchAll(LIMIT)])
    .map(([, name, value]) => [name, Number(value.replaceAll('_', ''))]);
}

const makeSettable = (source) =>
  source.replace(LIMIT, 'export const $1 = /* @__PURE__ */ (() => Number(process.env.PAGEWIRE_TEST_$1 ?? $2))();');

/** The plugin for esbuild. */
export const settableLimitsInBundle = {
  name: 'settable-limits',
  setup(build) {
    build.onLoad({ filter: /\.ts$/ }, ({ path }) => ({
      contents: makeSettable(readFileSync(path, 'utf8')),
      loader: 'ts',
    }));
  },
};

/** The plugin for Vitest, whose tests import the source. */
export const settableLimitsInTests = {
  name: 'settable-limits',
  enforce: 'pre',
  transform: (source, path) => (extname(path) === '.ts' ? { code: makeSettable(source), map: null } : undefined),
};
