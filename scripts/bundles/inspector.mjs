const shared = { loader: { '.css': 'text' } };

export default [
  { ...shared, entryPoints: ['src/apps/inspector/index.ts'], outfile: 'dist/inspector.js', format: 'esm' },
  { ...shared, entryPoints: ['src/apps/inspector/served.ts'], outfile: 'dist/inspector-page.js', format: 'iife' },
];
