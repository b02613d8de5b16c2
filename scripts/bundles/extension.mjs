// `pagewire extension` copies these, and adds the manifest and the pairing.
const from = (path) => `src/apps/extension/${path}`;
const shared = { outdir: 'dist/extension', format: 'iife' };

export default [
  {
    ...shared,
    entryPoints: {
      worker: from('worker/main.ts'),
      bridge: from('bridge/main.ts'),
      page: 'src/page/entries/extension.ts',
      popup: from('panels/popup.tsx'),
      consent: from('panels/consent.tsx'),
      panels: from('panels/panels.css'),
    },
  },
  {
    ...shared,
    entryPoints: [from('panels/*.html'), from('icons/*.png')],
    entryNames: '[name]',
    loader: { '.html': 'copy', '.png': 'copy' },
  },
];
