// What a tab asks of the pagewire that serves it. sources/playground/routes.ts answers.

import type { IdentifiedAddon } from '../../protocol/playground/addons.js';
import { PLAYGROUND_PATH } from '../../protocol/playground/paths.js';
import { ignore } from '../../util/ignore.js';
import type { JsonObject } from '../../util/json.js';
import { authenticate, NoTokenError } from './auth.js';
import { fetchOrThrow } from './fetch-or-throw.js';

export interface MountedAddon extends IdentifiedAddon {
  /** Where it is on the disk. */
  folder: string;
}

export interface PlaygroundSettings {
  runtimeUrl: string;
  blueprint?: JsonObject;
  /** For new sites. */
  mounts: MountedAddon[];
  /** False for a browser without the token, which is told of no Blueprint and no mounts. */
  isAuthorized: boolean;
}

/** How a mounted folder has changed. It comes in a zip, whose other entries are those that are new or changed. */
export interface MountChanges {
  /** To ask with the next time. */
  cursor: string;
  /** The file that has its header now. */
  main: string;
  /** Paths within the folder. Absent where the zip holds all that there is. */
  gone?: string[];
  /** What the disk has and the site does not get, such as `.env`. */
  leftOut: string[];
}

export const MOUNT_CHANGES_ENTRY = 'changes.json';
export const MOUNT_FILES_PREFIX = 'files/';

let sessionKey: string | undefined;
const authorization = (): Record<string, string> => (sessionKey ? { authorization: `Bearer ${sessionKey}` } : {});

/** Asked anew for each site, since pagewire may have been started again with other flags. */
export async function fetchSettings(): Promise<PlaygroundSettings> {
  sessionKey = await authenticate();
  return (await fetchOrThrow(`${PLAYGROUND_PATH}/settings.json`, { headers: authorization() })).json();
}

/** Nothing, where pagewire is not running or does not have what is asked for. A refusal is thrown. */
export async function postToServer(path: string, body: object = {}): Promise<Response | undefined> {
  const ask = (): Promise<Response | undefined> =>
    fetch(PLAYGROUND_PATH + path, {
      method: 'POST',
      headers: { ...authorization(), 'content-type': 'application/json' },
      body: JSON.stringify(body),
    }).catch(ignore());
  let response = await ask();
  // A pagewire that has started since has another session key.
  if (response?.status === 401) {
    sessionKey = await authenticate();
    if (!sessionKey) throw new NoTokenError();
    response = await ask();
  }
  if (!response || response.status === 404) return undefined;
  if (response.ok) return response;
  throw new Error((await response.json()).message);
}

export async function postForJson<Answer>(path: string, body?: object): Promise<Answer> {
  const response = await postToServer(path, body);
  if (response) return response.json();
  throw new Error('pagewire gave no answer. Is it still running?');
}
