import { buildSync } from 'esbuild';

/** A React app as a route of a test site. `source` is the path of its entry, or else its JSX. */
export function reactBundle(source, mode = 'production') {
  const { outputFiles } = buildSync({
    ...(source.endsWith('.tsx')
      ? { entryPoints: [source] }
      : { stdin: { contents: source, loader: 'jsx', resolveDir: '.' } }),
    bundle: true,
    jsx: 'automatic',
    define: { 'process.env.NODE_ENV': JSON.stringify(mode) },
    write: false,
    logLevel: 'error',
  });
  return { type: 'text/javascript', body: outputFiles[0].text };
}
