import { CONSTANTS_FILE, PLAYGROUND_PATH } from '../../../protocol/playground/paths.js';
import { fetchOrThrow } from '../fetch-or-throw.js';
import diagnostics from '../php/diagnostics.php';
import login from '../php/login.php';
import offline from '../php/offline.php';
import { copyFileMetadata, makeReadOnly, restoreFiles } from './file-system.js';
import type { FileJournal } from './journal.js';
import type { BootOptions } from './protocol.js';
import type { EmscriptenFs, Php, PhpBuild, PlaygroundRuntime, RequestHandler } from './runtime.js';

/** A running PHP with WordPress in it. */
export interface BootedPhp {
  runtime: PlaygroundRuntime;
  handler: RequestHandler;
  php: Php;
  /** PHP's current file system. It is replaced after each fatal error. */
  disk(): EmscriptenFs;
  /** Makes files read-only, in this file system and in those that replace it. */
  protect(paths: readonly string[]): void;
}

/** Listeners for PHP's start, file changes, output and emails. */
export interface PhpObservers {
  journal: FileJournal;
  onProgress(caption: string): void;
  onOutput(size: number): void;
  onStderr(bytes: Uint8Array): void;
  onEmail(message: Promise<ArrayBuffer>): void;
}

const MU_PLUGINS = '/internal/shared/mu-plugins';

/** Loads PHP's WebAssembly, fills its file system with a site's files, and installs WordPress if need be. */
export async function bootPhp(options: BootOptions, observers: PhpObservers): Promise<BootedPhp> {
  const { siteUrl, runtimeUrl, phpUrl = runtimeUrl, files, defaultFileTime, readOnly, install } = options;
  observers.onProgress('Loading PHP');
  const runtime: PlaygroundRuntime = await import(`${runtimeUrl}/runtime.js`);
  const [createPhpRuntime, sqlite, webmcp] = await Promise.all([
    phpFactory(runtime, phpUrl),
    fetchOrThrow(`${runtimeUrl}/sqlite.zip`).then((response) => response.blob()),
    fetchOrThrow(`${PLAYGROUND_PATH}/pagewire-webmcp.php`).then((response) => response.text()),
  ]);
  const fill = (php: Php): void => {
    const { FS } = internalsOf(runtime, php);
    // A file's mode must not keep a site from starting.
    FS.ignorePermissions = true;
    restoreFiles(FS, files, defaultFileTime);
    for (const [name, code] of Object.entries({ webmcp, offline, login, diagnostics }))
      php.writeFile(`${MU_PLUGINS}/pagewire-${name}.php`, code);
    // A Blueprint may have turned it off.
    if (!('WP_DEBUG' in constantsOf(php))) php.defineConstant('WP_DEBUG', true);
    for (const name of ['WP_HOME', 'WP_SITEURL']) php.defineConstant(name, siteUrl);
    observe(runtime, php, observers);
  };
  const handler = await runtime.bootWordPressAndRequestHandler({
    siteUrl,
    createPhpRuntime,
    // Jobs run one at a time, so the site's files are consistent between any two of them.
    maxPhpInstances: 1,
    cookieStore: false,
    sqliteIntegrationPluginZip: new File([sqlite], 'sqlite.zip'),
    wordpressInstallMode: install ? 'install-from-existing-files-if-needed' : 'do-not-attempt-installing',
    phpIniEntries: { html_errors: '0' },
    constants: { DISABLE_WP_CRON: true, WP_DISABLE_FATAL_ERROR_HANDLER: true },
    onProgress: observers.onProgress,
    // None of an installed site's code is read or run here: a broken site has to start, so that it can be mended.
    hooks: { [install ? 'beforeWordPressFiles' : 'beforeDatabaseSetup']: fill },
  });
  const php = await handler.getPrimaryPhp();
  php.setCommandSpawnHandler('sendmail', runtime.sendmailSpawnHandler(php));
  php.addEventListener('sendmail.spawned', ({ stdin }) => observers.onEmail(new Response(stdin).arrayBuffer()));
  const disk = (): EmscriptenFs => internalsOf(runtime, php).FS;
  function protectMore(paths: readonly string[]): void {
    for (const path of paths) observers.journal.readOnly.add(path);
    makeReadOnly(php, disk(), paths);
  }
  protectMore(readOnly);
  disk().ignorePermissions = false;
  return { runtime, handler, php, disk, protect: protectMore };
}

function constantsOf(php: Php): object {
  return php.fileExists(CONSTANTS_FILE)
    ? JSON.parse(new TextDecoder().decode(php.readFileAsBuffer(CONSTANTS_FILE)))
    : {};
}

/** PHP is started afresh after every fatal error, so its WebAssembly is compiled only once. */
async function phpFactory(runtime: PlaygroundRuntime, phpUrl: string): Promise<() => Promise<number>> {
  const build: PhpBuild = await import(`${phpUrl}/runtime.js`);
  const loader = await build.getPHPLoaderModule();
  const module = await WebAssembly.compileStreaming(fetchOrThrow(`${phpUrl}/${loader.dependencyFilename}`));
  type Receiver = (instance: WebAssembly.Instance, module: WebAssembly.Module) => void;
  return () =>
    runtime.loadPHPRuntime(loader, {
      instantiateWasm(imports: WebAssembly.Imports, receive: Receiver) {
        void WebAssembly.instantiate(module, imports).then((instance) => receive(instance, module));
      },
      // Otherwise PHP's sockets become WebSockets, which hang.
      websocket: {
        decorator() {
          throw new Error('PHP has no network here.');
        },
      },
    });
}

function internalsOf(runtime: PlaygroundRuntime, php: Php): Php[symbol] {
  return php[runtime.internals] as Php[symbol];
}

/** Watches the files and the output of this PHP, and of each instance that replaces it. */
function observe(runtime: PlaygroundRuntime, php: Php, { journal, onOutput, onStderr }: PhpObservers): void {
  const watch = (): void => {
    const internals = internalsOf(runtime, php);
    journal.watch(internals.FS);
    for (const name of ['onStdout', 'onStderr'] as const) {
      let collect = internals[name];
      const count = (chunk: Uint8Array): void => {
        onOutput(chunk.length);
        if (name === 'onStderr') onStderr(chunk);
        collect?.(chunk);
      };
      Object.defineProperty(internals, name, { get: () => count, set: (next) => (collect = next) });
    }
  };
  const swap = php.hotSwapPHPRuntime.bind(php);
  php.hotSwapPHPRuntime = async (runtimeId) => {
    const old = internalsOf(runtime, php).FS;
    // Files that PHP may not read have to be copied too.
    old.ignorePermissions = true;
    await swap(runtimeId);
    copyFileMetadata(old, internalsOf(runtime, php).FS);
    watch();
  };
  watch();
}
