// What a tab asks of the pagewire that serves it. sources/wordpress/routes.ts answers.
import { ignore } from '../core/ignore.js';
import type { JsonObject } from '../core/tool.js';
import type { KnownAddon } from './addons.js';
import { APP } from './paths.js';
import { download } from './worker/download.js';

export interface MountedAddon extends KnownAddon {
  /** Where it is on the disk. */
  folder: string;
}

export interface Settings {
  runtimeUrl: string;
  blueprint?: JsonObject;
  /** For new sites. */
  mounts: MountedAddon[];
  /** For the routes that read the disk or download something. Only this origin's pages on this machine get it. */
  token?: string;
}

/** How a mounted folder has changed. It comes in a zip, whose other entries are those that are new or changed. */
export interface MountChanges {
  /** To ask with the next time. */
  cursor: string;
  /** The file that has its header now. */
  main: string;
  /** Paths within the folder. Absent where the zip holds all that there is. */
  gone?: string[];
}

export const MOUNT_CHANGES = 'changes.json';
export const MOUNT_FILES = 'files/';

let token: string | undefined;

/** Asked anew for each site, since pagewire may have been started again with other flags. */
export async function readSettings(): Promise<Settings> {
  const settings: Settings = await (await download(`${APP}/settings.json`)).json();
  ({ token } = settings);
  return settings;
}

/** Nothing, where pagewire is not running or does not have what is asked for. A refusal is thrown. */
export async function askServer(path: string, body: object = {}): Promise<Response | undefined> {
  const ask = (): Promise<Response | undefined> =>
    fetch(APP + path, {
      method: 'POST',
      headers: { authorization: `Bearer ${token}`, 'content-type': 'application/json' },
      body: JSON.stringify(body),
    }).catch(ignore());
  let response = await ask();
  // A pagewire that has started since has another token.
  if (response?.status === 401) response = await readSettings().then(ask);
  if (!response || response.status === 404) return undefined;
  if (response.ok) return response;
  throw new Error((await response.json()).message);
}

export async function answerOfServer<Answer>(path: string, body?: object): Promise<Answer> {
  const response = await askServer(path, body);
  if (response) return response.json();
  throw new Error('pagewire gave no answer. Is it still running?');
}
