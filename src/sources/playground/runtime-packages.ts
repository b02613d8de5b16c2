const PLAYGROUND = '3.1.55';

/** Change it with anything in this file or in bundle-runtime.ts: it names the folder in the user's cache. */
export const RUNTIME_NAME = `playground-${PLAYGROUND}-2`;

export const PACKAGED_WORDPRESS = '6.5.5';

export function phpName(version: string): string {
  return `php-${version}-${PLAYGROUND}`;
}

export interface RuntimePackage {
  name: string;
  version: string;
  /** The only paths that are unpacked, where most of a package is of no use here. */
  only?: readonly string[];
}

export interface Download {
  what: string;
  packages: readonly RuntimePackage[];
}

export const WORDPRESS_ZIP = 'src/apps/playground/wp-6.5.zip';
export const WORDPRESS_ASSETS = 'public/wp-6.5';
export const SQLITE_ZIP = 'sqlite-database-integration.zip';

export const BUILDS = '@wp-playground/wordpress-builds';
export const CLI = '@wp-playground/cli';

const BUNDLING: readonly RuntimePackage[] = [
  { name: 'wasm-feature-detect', version: '1.8.0' },
  { name: 'esbuild-wasm', version: '0.28.2' },
];

export function phpPackage(version: string): string {
  return `@php-wasm/web-${version.replace('.', '-')}`;
}

export function phpDownloads(version: string): Download[] {
  return [{ what: `PHP ${version}`, packages: [{ name: phpPackage(version), version: PLAYGROUND }, ...BUNDLING] }];
}

/** Every package is named, so that nothing is resolved from a range and no install script runs. */
export const DOWNLOADS: readonly Download[] = [
  {
    what: 'PHP and the Playground libraries (26 MB)',
    packages: [
      ...[
        '@php-wasm/logger',
        '@php-wasm/progress',
        '@php-wasm/scopes',
        '@php-wasm/stream-compression',
        '@php-wasm/universal',
        '@php-wasm/util',
        '@php-wasm/web-8-3',
        '@php-wasm/web-service-worker',
        '@wp-playground/blueprints',
        '@wp-playground/common',
        '@wp-playground/storage',
        '@wp-playground/wordpress',
      ].map((name) => ({ name, version: PLAYGROUND })),
      { name: CLI, version: '3.1.56', only: [SQLITE_ZIP] },
      { name: '@zip.js/zip.js', version: '2.7.57' },
      { name: 'ini', version: '4.1.2' },
      ...BUNDLING,
    ],
  },
  {
    what: `WordPress ${PACKAGED_WORDPRESS} (158 MB)`,
    packages: [{ name: BUILDS, version: '0.9.19', only: [WORDPRESS_ZIP, WORDPRESS_ASSETS, 'LICENSE'] }],
  },
];
