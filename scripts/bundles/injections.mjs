export default [
  {
    entryPoints: ['src/page/before-injection.ts'],
    outdir: 'dist',
    format: 'iife',
    globalName: 'bundle',
  },
];
