import { createHash } from 'node:crypto';
import { readFile, stat, writeFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { messageOf, PagewireError } from '../../core/errors.js';
import { MAX_RELEASE_DOWNLOAD_MS, MAX_SITE_SIZE } from '../../core/limits.js';
import { unzipSite } from '../../wordpress/sites/archive.js';
import { cached, cacheFolder } from './cache.js';
import type { SetUpOptions } from './set-up.js';

const LATEST = 'https://wordpress.org/latest.zip';

/** Takes what `--wordpress` takes, and resolves to the path of a zip that holds WordPress. */
export async function findRelease(typed: string, options: SetUpOptions): Promise<string> {
  const text = typed.trim();
  try {
    if (text.toLowerCase() === 'latest') return await download(LATEST, options);
    if (/^https?:\/\//i.test(text)) return await download(new URL(text).href, options);
    const path = /^file:/i.test(text) ? fileURLToPath(text) : resolve(text);
    if ((await stat(path)).size > MAX_SITE_SIZE) throw tooLarge();
    unzipSite(await readFile(path));
    return path;
  } catch (error) {
    const fix = 'Give the path or URL of a WordPress zip, or "latest"';
    throw new PagewireError('invalid_input', `--wordpress ${text} can't be used: ${reasonOf(error)}. ${fix}.`);
  }
}

/** What is at a URL can change, so it is asked each time. The last good copy serves when there is no network. */
async function download(url: string, { report, signal }: SetUpOptions): Promise<string> {
  const digest = (data: string | Uint8Array): string => createHash('sha256').update(data).digest('hex').slice(0, 20);
  const notePath = join(cacheFolder(), `release-${digest(url)}.json`);
  const last = await lastDownload(notePath);
  const limit = AbortSignal.timeout(MAX_RELEASE_DOWNLOAD_MS);
  let zip: Uint8Array;
  let changedAt: string | null;
  try {
    const response = await fetch(url, {
      headers: last?.changedAt ? { 'if-modified-since': last.changedAt } : {},
      signal: signal ? AbortSignal.any([signal, limit]) : limit,
    });
    if (last && response.status === 304) return last.path;
    if (!response.ok) throw new Error(`the server answered ${response.status}`);
    report(`Downloading ${url}`);
    changedAt = response.headers.get('last-modified');
    zip = await readBody(response);
    unzipSite(zip);
  } catch (error) {
    if (!last) throw error;
    report(`${url} is out of reach (${reasonOf(error)}), so the copy from last time is used.`);
    return last.path;
  }
  const path = await cached(`wordpress-${digest(zip)}.zip`, async (scratch) => {
    await writeFile(join(scratch, 'release.zip'), zip);
    return join(scratch, 'release.zip');
  });
  await writeFile(notePath, JSON.stringify({ path, changedAt }));
  return path;
}

async function lastDownload(notePath: string): Promise<{ path: string; changedAt?: string } | undefined> {
  try {
    const last = JSON.parse(await readFile(notePath, 'utf8'));
    await stat(last.path);
    return last;
  } catch {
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
  return messageOf((error as Error).cause ?? error).replace(/\.$/, '');
}
