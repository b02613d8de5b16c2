// What a job was for, as far as the log and the warning about unsaved work have to know.

import { scopeOf, siteIdIn } from '../../../protocol/playground/paths.js';
import { clip } from '../../../util/text.js';
import type { Changes, HttpRequest, Job } from '../worker/protocol.js';
import type { Cause } from './log.js';
import { ERRAND } from './web-server.js';

const LONGEST_ADDRESS = 200;
/** What wp-admin posts by itself. */
const ROUTINE = /(^|&)action=(heartbeat|get-community-events)(&|$)/;
/** Any other path counts, and so does the one that php/watching.php touches when a plugin writes to the database. */
const HOUSEKEEPING = /^\/tmp\/|^\/wordpress\/wp-content\/(database(\/|$)|fonts$|debug\.log$)/;

export function causeOf({ name, input }: Job): Cause {
  if (name === 'run') return { request: input.purpose ?? 'playground_execute_php' };
  if (name !== 'request') return { request: name === 'blueprint' ? 'the Blueprint' : 'the start' };
  if (input.headers[ERRAND] === 'log-in') return { request: 'logging in' };
  const { pathname, search } = new URL(input.url);
  const path = pathname.slice(scopeOf(siteIdIn(input.url) ?? '').length);
  return { request: `${input.method} ${clip(path + search, LONGEST_ADDRESS)}`, isPages: !input.isAgents };
}

/** Whether a job may have made something that would be missed. WordPress writes to its database at a mere look, too. */
export function isWork({ name, input }: Job, changes: Changes): boolean {
  if (!changes.size || name === 'boot' || name === 'apply') return false;
  if (name !== 'request') return true;
  return asksForChange(input) || [...changes.keys()].some((path) => !HOUSEKEEPING.test(path));
}

function asksForChange({ method, url, body }: HttpRequest): boolean {
  // A link that changes something, such as Activate or Trash, has a nonce.
  if (method === 'GET' || method === 'HEAD') return /nonce=/.test(url) && !url.includes('wp-compression-test');
  return !(url.endsWith('/admin-ajax.php') && ROUTINE.test(new TextDecoder().decode(body)));
}
