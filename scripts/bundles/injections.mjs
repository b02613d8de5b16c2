export default [
  {
    entryPoints: ['src/page/before-injection.ts', 'src/page/diagnosis.ts'],
    outdir: 'dist/injections',
    format: 'iife',
    globalName: 'bundle',
  },
];
