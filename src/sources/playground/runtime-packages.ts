const PLAYGROUND_VERSION = '3.1.55';

/** Change it with anything in this file or in bundle-runtime.ts: it names the folder in the user's cache. */
export const RUNTIME_FOLDER_NAME = `playground-${PLAYGROUND_VERSION}-2`;

export const PACKAGED_WORDPRESS = '6.5.5';

export function phpFolderName(version: string): string {
  return `php-${version}-${PLAYGROUND_VERSION}`;
}

export interface RuntimePackage {
  name: string;
  version: string;
  /** The only paths that are unpacked, where most of a package is of no use here. */
  only?: readonly string[];
}

export interface PackageGroup {
  what: string;
  packages: readonly RuntimePackage[];
}

export const WORDPRESS_ZIP = 'src/apps/playground/wp-6.5.zip';
export const WORDPRESS_ASSETS = 'public/wp-6.5';
export const SQLITE_ZIP = 'sqlite-database-integration.zip';

export const WORDPRESS_BUILDS_PACKAGE = '@wp-playground/wordpress-builds';
export const PLAYGROUND_CLI_PACKAGE = '@wp-playground/cli';

const BUNDLING: readonly RuntimePackage[] = [
  { name: 'wasm-feature-detect', version: '1.8.0' },
  { name: 'esbuild-wasm', version: '0.28.2' },
];

export function phpPackageName(version: string): string {
  return `@php-wasm/web-${version.replace('.', '-')}`;
}

export function phpDownloads(version: string): PackageGroup[] {
  return [
    { what: `PHP ${version}`, packages: [{ name: phpPackageName(version), version: PLAYGROUND_VERSION }, ...BUNDLING] },
  ];
}

/** Every package is named, so that nothing is resolved from a range and no install script runs. */
export const RUNTIME_DOWNLOADS: readonly PackageGroup[] = [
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
      ].map((name) => ({ name, version: PLAYGROUND_VERSION })),
      { name: PLAYGROUND_CLI_PACKAGE, version: '3.1.56', only: [SQLITE_ZIP] },
      { name: '@zip.js/zip.js', version: '2.7.57' },
      { name: 'ini', version: '4.1.2' },
      ...BUNDLING,
    ],
  },
  {
    what: `WordPress ${PACKAGED_WORDPRESS} (158 MB)`,
    packages: [
      { name: WORDPRESS_BUILDS_PACKAGE, version: '0.9.19', only: [WORDPRESS_ZIP, WORDPRESS_ASSETS, 'LICENSE'] },
    ],
  },
];
