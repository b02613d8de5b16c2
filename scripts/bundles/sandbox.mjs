const from = 'src/tools/custom/sandbox';
const outdir = 'dist/sandbox';

export default [
  {
    entryPoints: { worker: `${from}/worker/main.ts`, quickjs: '@jitl/quickjs-wasmfile-release-sync/wasm' },
    outdir,
    platform: 'node',
    format: 'esm',
    loader: { '.wasm': 'copy' },
  },
  {
    entryPoints: { runtime: `${from}/quickjs/main.ts`, libraries: `${from}/quickjs/libraries.ts` },
    outdir,
    format: 'iife',
    globalName: 'bundle',
    // QuickJS gives the script's last value to whoever evaluates it. The function keeps the name from the tool.
    banner: { js: '(() => {' },
    footer: { js: 'return bundle})()' },
  },
];
