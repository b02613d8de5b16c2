import { MAX_RESULT_SIZE } from '../../../core/outcome.js';
import { DOCUMENT_ROOT, RUNTIME_PATHS } from '../../../protocol/playground/paths.js';
import { attempt, logIgnored } from '../../../util/ignore.js';
import { fromBase64, toBase64 } from './base64.js';
import type { SiteTools } from './input.js';

/** Makes a path absolute, with no "." or "..". A relative one starts at the document root. */
export function normalizeSitePath(typed: string): string {
  const text = typed.trim();
  if (!text || text.includes('\0')) throw new Error('Give a path, such as /wordpress/wp-content/plugins.');
  const steps: string[] = [];
  for (const step of (text.startsWith('/') ? text : `${DOCUMENT_ROOT}/${text}`).split('/')) {
    if (step === '..') steps.pop();
    else if (step && step !== '.') steps.push(step);
  }
  return `/${steps.join('/')}`;
}

function writablePath(typed: string): string {
  const path = normalizeSitePath(typed);
  if (path !== '/' && !RUNTIME_PATHS.test(path)) return path;
  throw new Error(`${path} belongs to PHP itself. The site is in ${DOCUMENT_ROOT}.`);
}

function decodeContents(base64: string): Uint8Array {
  try {
    return fromBase64(base64);
  } catch (error) {
    logIgnored(error);
    throw new Error('"contents" is not base64. For text, leave "encoding" out.');
  }
}

function asUtf8(bytes: Uint8Array): string | undefined {
  return attempt(() => new TextDecoder('utf-8', { fatal: true, ignoreBOM: true }).decode(bytes));
}

const SUCCESS = { success: true };

/** The handlers of the playground's tools that read and write a site's files. */
export const fileTools = {
  async read_file({ site, signal }, { path, encoding }) {
    const bytes = await site.readFile(normalizeSitePath(path), signal);
    if (bytes.length > MAX_RESULT_SIZE)
      throw new Error(`The file is over the limit of ${MAX_RESULT_SIZE} bytes. Read a part of it with PHP.`);
    const contents = encoding === 'base64' ? undefined : asUtf8(bytes);
    return contents === undefined ? { contents: toBase64(bytes), encoding: 'base64' } : { contents };
  },
  async write_file({ site, signal }, { path, contents, encoding }) {
    const bytes = encoding === 'base64' ? decodeContents(contents) : new TextEncoder().encode(contents);
    await site.writeFile({ path: writablePath(path), bytes }, signal);
    return SUCCESS;
  },
  list_files: async ({ site, signal }, { path }) => ({ files: await site.listFiles(normalizeSitePath(path), signal) }),
  file_exists: async ({ site, signal }, { path }) => ({
    exists: await site.fileExists(normalizeSitePath(path), signal),
  }),
  async mkdir({ site, signal }, { path }) {
    await site.mkdir(writablePath(path), signal);
    return SUCCESS;
  },
  async delete_file({ site, signal }, { path }) {
    await site.deleteFile(writablePath(path), signal);
    return SUCCESS;
  },
  async delete_directory({ site, signal }, { path, recursive = false }) {
    await site.deleteDirectory({ path: writablePath(path), recursive }, signal);
    return SUCCESS;
  },
} satisfies Partial<SiteTools>;
