// The commands that show a page as an agent would see it.

import { writeFile } from 'node:fs/promises';
import { extname, parse, resolve } from 'node:path';
import type { SnapshotOptions } from '../../core/automation.js';
import { isStartedDownload } from '../../core/download.js';
import { PagewireError } from '../../core/errors.js';
import type { ImageType, ScreenshotOptions } from '../../core/screenshot.js';
import type { AnswerPreferences } from '../../hub/clients/client-session.js';
import { type ToolResult, toToolResult } from '../../hub/content.js';
import { builtInNamed } from '../../hub/resolve-call.js';
import { errorMessage } from '../../util/error-message.js';
import type { JsonObject } from '../../util/json.js';
import { expandHome } from '../../util/node/home.js';
import { writeNewFile } from '../../util/node/new-file.js';
import { EXIT_CODES } from '../exit.js';
import type { BrowserFlags } from '../flags/browser.js';
import { openOnePage } from '../start.js';
import { print, warn } from '../terminal.js';

const IMAGE_TYPES: Record<string, ImageType> = { '.png': 'image/png', '.jpg': 'image/jpeg', '.jpeg': 'image/jpeg' };

/**
 * Opens a page and calls a built-in tool in it. The user asks for this themselves, so it needs no flag in any browser,
 * nor for any scheme.
 */
async function callOnNewPage(
  url: string,
  flags: BrowserFlags,
  { name, input = {}, ...preferences }: { name: string; input?: JsonObject } & AnswerPreferences,
): Promise<ToolResult> {
  const allowScheme = URL.canParse(url) ? [new URL(url).protocol] : [];
  const { hub, session, page } = await openOnePage(
    url,
    { ...flags, pageAccess: 'read', allowScheme },
    {},
    { preferences },
  );
  const call = builtInNamed(hub, name).prepare({ hub, session, input, page: page.id });
  return toToolResult(await session.call(call));
}

/** `pagewire read`: prints a page's snapshot, whole, or where the file at that address was saved. Returns the exit code. */
export async function read(url: string, flags: BrowserFlags & SnapshotOptions & { query?: string }): Promise<number> {
  const { query = '', target = '', links = false } = flags;
  const input = { query, target, links };
  const reading = callOnNewPage(url, flags, { name: 'webmcp_read_page', input, isWhole: true });
  const { content, isError } = await reading.catch(resultIfDownload);
  if (content[0]?.type === 'text') (isError ? warn : print)(content[0].text);
  return isError ? EXIT_CODES.failed : EXIT_CODES.ok;
}

function resultIfDownload(error: unknown): ToolResult {
  if (!isStartedDownload(error)) throw error;
  return toToolResult({ status: 'completed', output: error.message });
}

/** `pagewire screenshot`: saves the pictures of a page, and prints each file's path. Returns the exit code. */
export async function screenshot(
  url: string,
  file: string | undefined,
  flags: BrowserFlags & ScreenshotOptions,
): Promise<number> {
  const imageType = file === undefined ? 'image/png' : IMAGE_TYPES[extname(file).toLowerCase()];
  if (!imageType) throw new PagewireError('invalid_input', `Give a file that ends in .png or .jpg, not "${file}".`);
  const { target = '', full = false, labels = false } = flags;
  const input = { target, full, labels };
  const { content, isError } = await callOnNewPage(url, flags, { name: 'webmcp_screenshot', input, imageType });
  const text = content.find((part) => part.type === 'text')?.text ?? '';
  // The answer says what these pictures leave out.
  if (isError || target || full) warn(text);
  if (isError) return EXIT_CODES.failed;
  const [first, ...rest] = content.flatMap((part) => (part.type === 'image' ? Buffer.from(part.data, 'base64') : []));
  if (!first) throw new PagewireError('unavailable', 'The browser gave no picture. Try again.');
  // A name that nobody chose must not cost an earlier picture.
  const path = resolve(expandHome(file) ?? `screenshot-${new Date().toISOString().replace(/[:.]/g, '-')}.png`);
  await writeFile(path, first).catch((cause) => {
    throw new PagewireError('invalid_input', `The picture can't be saved (${errorMessage(cause)}). Give another file.`);
  });
  print(path);
  const { dir, name, ext } = parse(path);
  for (const [index, picture] of rest.entries()) print(writeNewFile(dir, `${name}-${index + 2}${ext}`, picture));
  return EXIT_CODES.ok;
}
