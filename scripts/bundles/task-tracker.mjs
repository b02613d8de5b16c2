export default [
  { entryPoints: ['src/page/entries/task-tracker.ts'], outdir: 'dist', format: 'iife', globalName: 'bundle' },
];
