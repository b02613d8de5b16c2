import { createHash } from 'node:crypto';
import { statSync } from 'node:fs';
import { readFile, stat, writeFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { PagewireError } from '../../core/errors.js';
import { unzipSite } from '../../protocol/playground/site-archive.js';
import { MAX_SITE_SIZE } from '../../protocol/playground/site-files.js';
import { errorMessage } from '../../util/error-message.js';
import { logIgnored } from '../../util/ignore.js';
import { cacheFolder, ensureCached } from './cache.js';
import { PACKAGED_WORDPRESS } from './runtime-packages.js';
import type { SetUpOptions } from './set-up.js';

/** How long downloading a WordPress release may take in all. */
export const MAX_RELEASE_DOWNLOAD_MS = 600_000;

const RELEASES = 'https://wordpress.org';

function releasesUrl(): string {
  return process.env.PAGEWIRE_RELEASES?.trim().replace(/\/+$/, '') || RELEASES;
}

/** Whether `PAGEWIRE_RELEASES` says to download nothing from wordpress.org. */
export function isOffline(): boolean {
  return releasesUrl().toLowerCase() === 'none';
}

/** Whether a `--wordpress` value means the release that comes with the runtime. */
export function isPackagedRelease(name: string): boolean {
  return ['packaged', PACKAGED_WORDPRESS, PACKAGED_WORDPRESS.replace(/\.\d+$/, '')].includes(name.toLowerCase());
}

/** The download URL of a WordPress version, "latest" or "nightly". Undefined for any other text. */
export function urlOfRelease(name: string): string | undefined {
  const text = name.toLowerCase();
  // WordPress names the first release of a branch with two numbers: 6.9, not 6.9.0.
  const version = /^\d+\.\d+(\.\d+)?(-(beta|rc)\d+)?$/.test(text) && text.replace(/^(\d+\.\d+)\.0\b/, '$1');
  const isNightly = text === 'nightly' || text === 'trunk';
  if (!version && !isNightly && text !== 'latest') return undefined;
  if (isOffline()) throw new Error('PAGEWIRE_RELEASES is "none"');
  if (version) return `${releasesUrl()}/wordpress-${version.replace('rc', 'RC')}.zip`;
  return `${releasesUrl()}/${isNightly ? 'nightly-builds/wordpress-latest' : 'latest'}.zip`;
}

/** Takes what `--wordpress` takes, and resolves to the path of a zip that holds WordPress. */
export async function findRelease(typed: string, options: SetUpOptions): Promise<string> {
  const text = typed.trim();
  try {
    const isFile = text.toLowerCase() !== 'latest' && statSync(text, { throwIfNoEntry: false })?.isFile();
    const url = /^https?:\/\//i.test(text) ? new URL(text).href : !isFile && urlOfRelease(text);
    if (url) return await downloadRelease(url, options);
    const path = /^file:/i.test(text) ? fileURLToPath(text) : resolve(text);
    if ((await stat(path)).size > MAX_SITE_SIZE) throw tooLarge();
    unzipSite(await readFile(path));
    return path;
  } catch (error) {
    const fix = 'Give "latest", "packaged", a version such as 6.9, or the path or URL of a WordPress zip';
    throw new PagewireError('invalid_input', `--wordpress ${text} can't be used: ${reasonOf(error)}. ${fix}.`);
  }
}

/**
 * Downloads a WordPress zip into the cache, and resolves to its path. What is at a URL can change, so the server is
 * asked each time. Without a network the last good copy is used, and a server that does not begin to answer within
 * `waitMs` counts as no network.
 */
export async function downloadRelease(
  url: string,
  { report, signal }: SetUpOptions,
  waitMs = MAX_RELEASE_DOWNLOAD_MS,
): Promise<string> {
  const digest = (data: string | Uint8Array): string => createHash('sha256').update(data).digest('hex').slice(0, 20);
  const recordPath = join(cacheFolder(), `release-${digest(url)}.json`);
  const last = await lastDownload(recordPath);
  const silence = new AbortController();
  const timer = setTimeout(() => silence.abort(new Error(`no answer in ${waitMs / 1000} s`)), waitMs);
  const limit = AbortSignal.any([silence.signal, AbortSignal.timeout(MAX_RELEASE_DOWNLOAD_MS)]);
  let zip: Uint8Array;
  let changedAt: string | null;
  try {
    const response = await fetch(url, {
      headers: last?.changedAt ? { 'if-modified-since': last.changedAt } : {},
      signal: signal ? AbortSignal.any([signal, limit]) : limit,
    }).finally(() => clearTimeout(timer));
    if (last && response.status === 304) return last.path;
    if (!response.ok) throw new Error(`the server answered ${response.status}`);
    report(`Downloading ${url}`);
    changedAt = response.headers.get('last-modified');
    zip = await readBody(response);
    unzipSite(zip);
  } catch (error) {
    if (!last) throw new Error(reasonOf(error));
    report(`${url} is out of reach (${reasonOf(error)}), so the copy from last time is used.`);
    return last.path;
  }
  const path = await ensureCached(`wordpress-${digest(zip)}.zip`, async (scratch) => {
    await writeFile(join(scratch, 'release.zip'), zip);
    return join(scratch, 'release.zip');
  });
  await writeFile(recordPath, JSON.stringify({ path, changedAt }));
  return path;
}

async function lastDownload(recordPath: string): Promise<{ path: string; changedAt?: string } | undefined> {
  try {
    const last = JSON.parse(await readFile(recordPath, 'utf8'));
    await stat(last.path);
    return last;
  } catch (error) {
    logIgnored(error);
    return undefined;
  }
}

async function readBody({ body }: Response): Promise<Uint8Array> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of body ?? []) {
    size += chunk.length;
    if (size > MAX_SITE_SIZE) throw tooLarge();
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

function tooLarge(): Error {
  return new Error(`it is over the limit of ${MAX_SITE_SIZE} bytes`);
}

/** A failed fetch keeps its real reason in `cause`. */
function reasonOf(error: unknown): string {
  return errorMessage((error as Error).cause ?? error).replace(/\.$/, '');
}
