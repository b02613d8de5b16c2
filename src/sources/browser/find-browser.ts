import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import which from 'which';
import { PagewireError } from '../../core/errors.js';
import { expandHome } from '../../util/node/home.js';
import { detectConfinement } from './confinement.js';

const COMMANDS = [
  'google-chrome-stable',
  'google-chrome',
  'chromium',
  'chromium-browser',
  'microsoft-edge-stable',
  'microsoft-edge',
];
const SNAPS = ['/snap/bin/chromium', '/var/lib/snapd/snap/bin/chromium'];
const FLATPAKS = ['org.chromium.Chromium', 'com.google.Chrome', 'com.microsoft.Edge'];
const MAC_APPS = ['Google Chrome', 'Chromium', 'Microsoft Edge'];
const WINDOWS_APPS = [
  'Google/Chrome/Application/chrome.exe',
  'Chromium/Application/chrome.exe',
  'Microsoft/Edge/Application/msedge.exe',
];

function standardPaths(): string[] {
  if (process.platform === 'darwin') {
    const folders = ['/Applications', join(homedir(), 'Applications')];
    return MAC_APPS.flatMap((app) => folders.map((folder) => insideApp(join(folder, `${app}.app`))));
  }
  if (process.platform !== 'win32') return ['/opt/google/chrome/chrome', ...SNAPS, ...FLATPAKS.flatMap(flatpakPaths)];
  const folders = ['LOCALAPPDATA', 'PROGRAMFILES', 'PROGRAMFILES(X86)'].flatMap((name) => process.env[name] ?? []);
  return WINDOWS_APPS.flatMap((app) => folders.map((folder) => join(folder, app)));
}

/** Flatpak's commands are seldom on the PATH. */
function flatpakPaths(id: string): string[] {
  const installations = [process.env.XDG_DATA_HOME || join(homedir(), '.local/share'), '/var/lib'];
  return [id, ...installations.map((folder) => join(folder, 'flatpak/exports/bin', id))];
}

/** Ubuntu's chromium-browser is there even where its snap is not. */
function isBrokenWrapper(path: string): boolean {
  const starter = detectConfinement(path)?.starter;
  return starter !== undefined && !existsSync(starter);
}

/** On macOS people name the application, whose program is inside it. */
function insideApp(path: string): string {
  return path.replace(/([^/]+)\.app\/?$/, '$1.app/Contents/MacOS/$1');
}

/** The path of the browser to launch: the chosen one, else `CHROME_PATH`, else the first that is installed. */
export function findBrowser(chosen: string | undefined = process.env.CHROME_PATH): string {
  for (const candidate of chosen
    ? [insideApp(expandHome(chosen)), ...(FLATPAKS.includes(chosen) ? flatpakPaths(chosen) : [])]
    : [...COMMANDS, ...standardPaths()]) {
    const path = which.sync(candidate, { nothrow: true });
    if (path && (chosen || !isBrokenWrapper(path))) return path;
  }
  throw new PagewireError(
    'unavailable',
    chosen
      ? `There is no browser at "${chosen}". Give --browser or CHROME_PATH the path of Chrome, Chromium or Edge.`
      : 'No Chrome, Chromium or Edge was found. Run "npx @puppeteer/browsers install chrome@stable" and pass the path that it prints to --browser, or on Debian run "sudo apt-get install chromium".',
  );
}
