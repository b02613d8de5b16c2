// Classifies PHP's jobs: which request a log entry belongs to, and whether a job counts as unsaved work.

import { siteIdOfUrl, siteScopeOf } from '../../../protocol/playground/paths.js';
import { truncate } from '../../../util/text.js';
import type { FileChanges, HttpRequest, Job } from '../worker/protocol.js';
import type { LogSource } from './log.js';
import { AUTH_MODE_HEADER } from './web-server.js';

const MAX_URL_LENGTH = 200;
/** The requests that wp-admin posts by itself, with no action of the user's. */
const BACKGROUND_ACTIONS = /(^|&)action=(heartbeat|get-community-events)(&|$)/;
/**
 * Paths that WordPress writes by itself. Any other counts as a change, including the one that php/diagnostics.php
 * touches when a plugin writes to the database.
 */
const HOUSEKEEPING = /^\/tmp\/|^\/wordpress\/wp-content\/(database(\/|$)|fonts$|debug\.log$)/;

/** Names the request or script that a job runs, for PHP's log. */
export function describeJob({ name, input }: Job): LogSource {
  if (name === 'run') return { request: input.purpose ?? 'playground_execute_php' };
  if (name !== 'request') return { request: name === 'blueprint' ? 'the Blueprint' : 'the start' };
  if (input.headers[AUTH_MODE_HEADER] === 'log-in') return { request: 'logging in' };
  const { pathname, search } = new URL(input.url);
  const path = pathname.slice(siteScopeOf(siteIdOfUrl(input.url) ?? '').length);
  return { request: `${input.method} ${truncate(path + search, MAX_URL_LENGTH)}`, isPages: !input.isAgents };
}

/**
 * Whether a job may have made a change that the user would miss. WordPress also writes to its database on a plain page
 * view.
 */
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
