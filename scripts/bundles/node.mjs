import { settableLimitsInBundle } from '../limits.mjs';

export default [
  {
    entryPoints: { index: 'src/index.ts', cli: 'src/cli/main.ts' },
    outdir: 'dist',
    platform: 'node',
    format: 'esm',
    plugins: [settableLimitsInBundle],
    // Node reads a source map only when it is told to, so functions keep their names in the bundle too.
    minify: false,
    minifyWhitespace: true,
    minifySyntax: true,
    sourcemap: true,
    // The MCP SDK's build for Node brings Ajv. Its other build uses the validator that is in this bundle anyway.
    alias: {
      '@modelcontextprotocol/server/_shims': './node_modules/@modelcontextprotocol/server/dist/shimsBrowser.mjs',
      // Its main build is UMD, whose own files a bundler can't follow.
      'jsonc-parser': './node_modules/jsonc-parser/lib/esm/main.js',
    },
    // Each command loads only its own chunks, which keeps start-up short.
    splitting: true,
    chunkNames: 'chunks/[name]-[hash]',
    // Bundled CommonJS libraries still require Node's own modules, and one makes temporary names of its own file's.
    define: { __filename: 'import.meta.url' },
    banner: {
      js: "import{createRequire as _requireFrom}from'node:module';const require=_requireFrom(import.meta.url);",
    },
  },
];
