export default [
  {
    entryPoints: ['src/page/entries/before-injection.ts'],
    outdir: 'dist',
    format: 'iife',
    globalName: 'bundle',
  },
];
