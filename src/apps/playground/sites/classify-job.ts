// What a job was for, as far as the log and the warning about unsaved work have to know.

import { siteIdOfUrl, siteScopeOf } from '../../../protocol/playground/paths.js';
import { truncate } from '../../../util/text.js';
import type { FileChanges, HttpRequest, Job } from '../worker/protocol.js';
import type { LogSource } from './log.js';
import { AUTH_MODE_HEADER } from './web-server.js';

const MAX_URL_LENGTH = 200;
/** What wp-admin posts by itself. */
const BACKGROUND_ACTIONS = /(^|&)action=(heartbeat|get-community-events)(&|$)/;
/** Any other path counts, and so does the one that php/watching.php touches when a plugin writes to the database. */
const HOUSEKEEPING = /^\/tmp\/|^\/wordpress\/wp-content\/(database(\/|$)|fonts$|debug\.log$)/;

export function describeJob({ name, input }: Job): LogSource {
  if (name === 'run') return { request: input.purpose ?? 'playground_execute_php' };
  if (name !== 'request') return { request: name === 'blueprint' ? 'the Blueprint' : 'the start' };
  if (input.headers[AUTH_MODE_HEADER] === 'log-in') return { request: 'logging in' };
  const { pathname, search } = new URL(input.url);
  const path = pathname.slice(siteScopeOf(siteIdOfUrl(input.url) ?? '').length);
  return { request: `${input.method} ${truncate(path + search, MAX_URL_LENGTH)}`, isPages: !input.isAgents };
}

/** Whether a job may have made something that would be missed. WordPress writes to its database at a mere look, too. */
export function isUserChange({ name, input }: Job, changes: FileChanges): boolean {
  if (!changes.size || name === 'boot' || name === 'apply') return false;
  if (name !== 'request') return true;
  return asksForChange(input) || [...changes.keys()].some((path) => !HOUSEKEEPING.test(path));
}

function asksForChange({ method, url, body }: HttpRequest): boolean {
  // A link that changes something, such as Activate or Trash, has a nonce.
  if (method === 'GET' || method === 'HEAD') return /nonce=/.test(url) && !url.includes('wp-compression-test');
  return !(url.endsWith('/admin-ajax.php') && BACKGROUND_ACTIONS.test(new TextDecoder().decode(body)));
}
