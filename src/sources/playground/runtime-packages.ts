const PLAYGROUND_VERSION = '3.1.55';

/**
 * The name of the runtime's folder in the cache. Change it with any change to these packages or to bundle-runtime.ts.
 */
export const RUNTIME_FOLDER_NAME = `playground-${PLAYGROUND_VERSION}-2`;

/** The version of WordPress that comes with the runtime, and needs no wordpress.org. */
export const PACKAGED_WORDPRESS = '6.5.5';

/** The name of the cache's folder for a PHP version other than the runtime's own. */
export function phpFolderName(version: string): string {
  return `php-${version}-${PLAYGROUND_VERSION}`;
}

/** An npm package that the playground's set-up downloads. */
export interface RuntimePackage {
  name: string;
  version: string;
  /** The only paths that are unpacked, where most of a package is of no use here. */
  only?: readonly string[];
}

/** Packages that are downloaded as one step of the set-up. `what` names them to the user. */
export interface PackageGroup {
  what: string;
  packages: readonly RuntimePackage[];
}

/** The path of the packaged WordPress within `WORDPRESS_BUILDS_PACKAGE`. */
export const WORDPRESS_ZIP = 'src/wordpress/wp-6.5.zip';
/** The folder of that package with the static files that the packaged WordPress leaves out. */
export const WORDPRESS_ASSETS = 'public/wp-6.5';
/** The path of WordPress's SQLite plugin within `PLAYGROUND_CLI_PACKAGE`. */
export const SQLITE_ZIP = 'sqlite-database-integration.zip';

/** The npm package that the packaged WordPress comes from. */
export const WORDPRESS_BUILDS_PACKAGE = '@wp-playground/wordpress-builds';
/** The npm package that WordPress's SQLite plugin comes from. */
export const PLAYGROUND_CLI_PACKAGE = '@wp-playground/cli';

const BUNDLING: readonly RuntimePackage[] = [
  { name: 'wasm-feature-detect', version: '1.8.0' },
  { name: 'esbuild-wasm', version: '0.28.2' },
];

/** The npm package with a PHP version's WebAssembly build. */
export function phpPackageName(version: string): string {
  return `@php-wasm/web-${version.replace('.', '-')}`;
}

/** What has to be downloaded for a PHP version other than the runtime's own. */
export function phpDownloads(version: string): PackageGroup[] {
  return [
    { what: `PHP ${version}`, packages: [{ name: phpPackageName(version), version: PLAYGROUND_VERSION }, ...BUNDLING] },
  ];
}

/**
 * What the runtime is made of. Every package is pinned, so that nothing is resolved from a range and no install script
 * runs.
 */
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
