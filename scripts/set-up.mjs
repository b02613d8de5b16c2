// What a checkout needs before it can run: packages, a build and a browser. Only what is missing is done.
// It runs before any package is there, and writes to stderr alone, because stdout may belong to MCP or JSON.
import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join, resolve } from 'node:path';

const CACHE = resolve('.cache');
const require = createRequire(import.meta.url);

const say = (text) => console.error(`pagewire set-up: ${text}`);
const changedAt = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
const succeeds = (command, args) => spawnSync(command, args, { stdio: ['inherit', 2, 2] }).status === 0;

function fail(text) {
  say(text);
  process.exit(1);
}

function npm(args, options) {
  // On Windows npm is a script, which only a shell can start.
  return spawnSync('npm', args, { stdio: ['ignore', 2, 2], shell: process.platform === 'win32', ...options });
}

export function installAndBuild() {
  if (changedAt('node_modules/.package-lock.json') < changedAt('package-lock.json')) {
    say('installing packages');
    if (npm(['ci', '--include=dev', '--ignore-scripts']).status !== 0) fail('"npm ci" failed, as shown above.');
  }
  const inputs = ['src', 'scripts'].flatMap((folder) =>
    readdirSync(folder, { recursive: true }).map((file) => join(folder, file)),
  );
  const builtAt = changedAt('dist/types/index.d.ts');
  if ([...inputs, 'package.json', 'package-lock.json'].some((path) => changedAt(path) > builtAt)) {
    say('building');
    if (!succeeds(process.execPath, ['scripts/build.mjs'])) fail('the build failed, as shown above.');
  }
}

/** The path of Chrome, Chromium or Edge, found as the command finds it. */
export function ensureChromium() {
  const outfile = join(CACHE, 'find-browser.cjs');
  require('esbuild').buildSync({
    entryPoints: ['src/sources/browser/find-browser.ts'],
    outfile,
    bundle: true,
    platform: 'node',
  });
  const find = () => {
    try {
      return require(outfile).findBrowser();
    } catch (error) {
      if (process.env.CHROME_PATH) fail(error.message);
    }
  };
  return ensureBrowser(find, { debian: 'chromium', makers: 'chrome' });
}

export function ensureFirefox() {
  const places = ['firefox-esr', 'firefox', '/Applications/Firefox.app/Contents/MacOS/firefox'];
  const find = () =>
    process.env.FIREFOX_PATH ?? places.map((place) => require('which').sync(place, { nothrow: true })).find(Boolean);
  return ensureBrowser(find, { debian: 'firefox-esr', makers: 'firefox' });
}

/** Some tests need a browser with a real window, which on Linux gets a virtual display. */
export function ensureVirtualDisplay() {
  if (process.platform !== 'linux' || require('which').sync('Xvfb', { nothrow: true })) return;
  if (!installWithApt('xvfb')) fail('Xvfb is missing. Install it with your package manager, then run this again.');
}

function ensureBrowser(find, { debian, makers }) {
  const record = join(CACHE, `${makers}-path`);
  const downloaded = existsSync(record) && readFileSync(record, 'utf8');
  const present = find() ?? (downloaded && existsSync(downloaded) ? downloaded : undefined);
  if (present) return present;

  const installed = installWithApt(debian) && find();
  if (installed) return installed;

  say(`no ${makers} found; downloading it from its makers into ${CACHE}`);
  const args = ['exec', '--', 'browsers', 'install', `${makers}@stable`, '--path', '.cache'];
  const { status, stdout } = npm(args, { stdio: ['ignore', 'pipe', 2], encoding: 'utf8' });
  if (status !== 0) fail(`the download failed. Install ${makers} yourself, then run this again.`);
  // It ends by printing "<browser>@<version> <path>".
  const path = resolve(stdout.trim().split('\n').at(-1).replace(/^\S+ /, ''));
  mkdirSync(CACHE, { recursive: true });
  writeFileSync(record, path);
  return path;
}

function installWithApt(name) {
  // Ubuntu has apt too, but its packages of these browsers only point at snaps.
  if (!existsSync('/etc/debian_version') || /^ID=ubuntu$/m.test(readFileSync('/etc/os-release', 'utf8'))) return false;
  const asRoot = process.getuid() === 0 ? [] : ['sudo', ...(process.stdin.isTTY ? [] : ['--non-interactive'])];
  const apt = (...args) => {
    const [command, ...rest] = [...asRoot, 'env', 'DEBIAN_FRONTEND=noninteractive', 'apt-get', '-qq', ...args];
    return succeeds(command, rest);
  };
  say(`no ${name} found; installing Debian's package`);
  // One source that can't be reached fails the update, and the package may be there all the same.
  apt('update');
  return apt('install', '--yes', name);
}
