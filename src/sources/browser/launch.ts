import { type ChildProcess, spawn } from 'node:child_process';
import type { Readable, Writable } from 'node:stream';
import { CdpConnection, type CdpTransport } from '../../drivers/cdp/connection.js';
import { errorMessage } from '../../util/error-message.js';
import { logIgnored } from '../../util/ignore.js';
import { withTimeout } from '../../util/timeout.js';
import { detectConfinement } from './confinement.js';
import { resolveDownloadFolder } from './download-folder.js';
import { findBrowser } from './find-browser.js';
import { createTemporaryProfile, openPersistentProfile, removeAbandonedProfiles } from './profile.js';
import { browserStartError } from './start-errors.js';

/** How to start a browser of pagewire's own. */
export interface LaunchOptions {
  /** By default the browser is visible wherever there is a display. */
  headless?: boolean;
  /** The path of Chrome, Chromium or Edge. */
  browser?: string;
  browserArgs?: readonly string[];
  /** A folder that keeps logins between runs. Without it the profile is thrown away. */
  profile?: string;
  downloads?: string;
  /** Accepts any certificate, in every tab, frame and worker. */
  ignoreHttpsErrors?: boolean;
}

/** A browser process that pagewire has started, and the CDP connection to it. */
export interface LaunchedBrowser {
  connection: CdpConnection;
  headless: boolean;
  /** The folder for its downloads, which outlives the profile. It may not exist yet. */
  downloads: string;
  /** Resolves when the process has gone and a throw-away profile with it. */
  close(): Promise<void>;
}

const START_MS = 60_000;
/** Room for the reason why a browser ended, and for the stack traces that follow it. */
const MAX_STDERR_LENGTH = 65_536;
const LAST_OUTPUT_MS = 500;
const FLAGS = [
  '--remote-debugging-pipe',
  '--no-first-run',
  '--no-default-browser-check',
  '--disable-background-networking',
  '--disable-component-update',
  // Tools in a tab that is not in front must run at full speed.
  '--disable-background-timer-throttling',
  '--disable-backgrounding-occluded-windows',
  '--disable-renderer-backgrounding',
];
/** A profile that is thrown away has nothing worth a keychain prompt, or worth setting up. */
const THROWAWAY_FLAGS = [
  '--password-store=basic',
  '--use-mock-keychain',
  '--disable-default-apps',
  '--disable-sync',
  '--disable-component-extensions-with-background-pages',
];
const HEADLESS_FLAGS = [
  '--headless',
  // At the default size, many sites show their layout for phones.
  '--window-size=1280,900',
  // Some go by the screen instead, which is 800 by 600 unless it is set.
  '--screen-info={1920x1080}',
  // A tool's call is no click, and without a window nobody could let its pop-up through.
  '--disable-popup-blocking',
  // These load the address bar's own pages at the start, and nobody sees them.
  '--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup',
];

/** Starts a browser with one tab at `url`, and native WebMCP on. */
export async function launchBrowser(options: LaunchOptions, url = 'about:blank'): Promise<LaunchedBrowser> {
  const path = findBrowser(options.browser);
  const headless = options.headless || !hasDisplay();
  const confinement = detectConfinement(path);
  const downloads = await resolveDownloadFolder(options.downloads, confinement);
  const profile = options.profile
    ? await openPersistentProfile(options.profile, confinement)
    : createTemporaryProfile(confinement);
  const flags = joinFeatureFlags([
    ...FLAGS,
    '--enable-features=WebMCP',
    `--user-data-dir=${profile.path}`,
    ...(options.profile ? [] : THROWAWAY_FLAGS),
    ...(headless ? HEADLESS_FLAGS : []),
    ...(options.ignoreHttpsErrors ? ['--ignore-certificate-errors'] : []),
    ...(process.getuid?.() === 0 ? ['--no-sandbox'] : []),
    ...(options.browserArgs ?? []),
  ]);
  // In a process group of its own, Ctrl-C reaches only pagewire, which then closes the browser in good order.
  const detached = process.platform !== 'win32';
  let child: ChildProcess;
  try {
    child = spawn(path, [...flags, url], {
      stdio: ['ignore', 'ignore', 'pipe', 'pipe', 'pipe'],
      detached,
      env: { ...process.env, ...profile.env },
    });
  } catch (error) {
    profile.release();
    throw browserStartError(path, errorMessage(error));
  }
  removeAbandonedProfiles(confinement);

  let stderrTail = '';
  child.stderr?.setEncoding('utf8').on('data', (text: string) => {
    stderrTail = (stderrTail + text).slice(-MAX_STDERR_LENGTH);
  });
  const stderrClosed = new Promise((done) => child.stderr?.once('close', done));
  const destroy = (): void => {
    process.off('exit', destroy);
    try {
      if (child.pid) process.kill(detached ? -child.pid : child.pid, 'SIGKILL');
    } catch (error) {
      // The process group has gone already.
      logIgnored(error);
    }
    profile.release();
  };
  process.on('exit', destroy);
  const gone = new Promise<void>((done) => {
    child.once('exit', () => done());
    child.once('error', (error) => {
      stderrTail = error.message;
      done();
    });
  }).then(destroy);

  const connection = new CdpConnection(pipeTransport(child.stdio[3] as Writable, child.stdio[4] as Readable));
  async function close(): Promise<void> {
    void connection.root.sendMayFail('Browser.close');
    // A kept profile needs time to write its cookies.
    await withTimeout(options.profile ? 10_000 : 1000, gone);
    child.kill('SIGKILL');
    await gone;
    connection.close();
  }

  if (await withTimeout(START_MS, connection.root.sendMayFail('Browser.getVersion')))
    return { connection, headless, downloads, close };
  await close();
  await withTimeout(LAST_OUTPUT_MS, stderrClosed);
  throw browserStartError(path, stderrTail, options.profile && profile.path);
}

/** Whether a browser can show a window here. */
export function hasDisplay(): boolean {
  return process.platform !== 'linux' || Boolean(process.env.DISPLAY || process.env.WAYLAND_DISPLAY);
}

/** Chromium reads only the last of a repeated flag, so a user's features would switch ours off. */
function joinFeatureFlags(flags: string[]): string[] {
  const prefixes = ['--enable-features=', '--disable-features='];
  const joined = prefixes.map(
    (prefix) => prefix + flags.flatMap((flag) => (flag.startsWith(prefix) ? flag.slice(prefix.length) : [])).join(','),
  );
  return [...flags.filter((flag) => !prefixes.some((prefix) => flag.startsWith(prefix))), ...joined];
}

function pipeTransport(toBrowser: Writable, fromBrowser: Readable): CdpTransport {
  return {
    send: (message) => toBrowser.write(`${message}\0`),
    listen(onMessage, onClose) {
      let partial = '';
      fromBrowser.setEncoding('utf8').on('data', (chunk: string) => {
        const messages = chunk.split('\0');
        messages[0] = partial + messages[0];
        partial = messages.pop() ?? '';
        for (const message of messages) onMessage(message);
      });
      fromBrowser.on('close', onClose).on('error', onClose);
      toBrowser.on('error', onClose);
    },
    close() {
      toBrowser.destroy();
      fromBrowser.destroy();
    },
  };
}
