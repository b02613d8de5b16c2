// The helpers that touch the disk.
import { win32 } from 'node:path';
import { filesToUpload, uploadFiles } from '../../../automation/actions/uploads.js';
import { selectorLocator } from '../../../automation/locators/selectors.js';
import { takeScreenshot } from '../../../automation/screenshot.js';
import { MAX_IMAGE_SIDE } from '../../../hub/images.js';
import { writeNewFile } from '../../../sources/browser/download-folder.js';
import { countOf, flagOf, listOf, selectorOf, textOf } from './arguments.js';
import type { CustomToolCall, Helper } from './call.js';
import { runInput } from './input.js';

/** Of one call of a custom tool: the screenshots that it saves, and the clicks of one `click`. */
export const MAX_SAVED_SCREENSHOTS = 100;

const MAX_FILE_NAME_LENGTH = 60;

/** The real paths of files in the upload folders, and of this call's screenshots. */
export async function resolveUploadPaths({ progress, screenshots }: CustomToolCall, given: unknown): Promise<string[]> {
  const files = listOf(given, 'The paths').map(async (each) => {
    const path = textOf(each, 'A path');
    const taken = screenshots.findLast(({ asked, saved }) => path === asked || path === saved);
    return taken?.saved ?? filesToUpload([path], progress.permissions.uploadFolders);
  });
  return (await Promise.all(files)).flat();
}

/** Of a path, only the name counts, and that is a picture's on every system. */
function screenshotFileName(path: string): string {
  const name = win32.basename(path).replace(/\.png$/i, '');
  const plain = [...name.replace(/[^\p{L}\p{N}_-]/gu, '_')].slice(0, MAX_FILE_NAME_LENGTH).join('');
  return `${plain.replace(/^(con|prn|aux|nul|com\d|lpt\d|)$/i, '$1_')}.png`;
}

export const FILE_HELPERS = {
  async uploadFile(call, target, paths) {
    const selector = selectorOf(target);
    const files = await resolveUploadPaths(call, typeof paths === 'string' ? [paths] : paths);
    if (!files.length) throw new Error('Give a path, or an array of paths.');
    await runInput(call, (hands) => uploadFiles(hands, selectorLocator(hands.context, selector, 'first', 0), files));
  },

  captureScreenshot(call, path, fullPage, maxDim) {
    const asked = textOf(path ?? '/tmp/shot.png', 'path');
    const isWhole = flagOf(fullPage ?? false, 'fullPage');
    const maxSide = Math.min(countOf(maxDim ?? MAX_IMAGE_SIDE, 'maxDim'), MAX_IMAGE_SIDE);
    const { currentTabId, screenshots } = call;
    return call.enqueueInput(async () => {
      if (screenshots.length >= MAX_SAVED_SCREENSHOTS)
        throw new Error(`One call may save ${MAX_SAVED_SCREENSHOTS} screenshots.`);
      const link = await call.session(currentTabId);
      const { view } = link.lease;
      const take = (): Promise<string> =>
        takeScreenshot(view, 'image/png', { fullPage: isWhole, maxSide, maxPixels: Infinity });
      const picture = await link.whileAllowed(() => call.clock.reply('Page.captureScreenshot', take));
      const folder = await call.browser.downloadFolder();
      call.progress.signal.throwIfAborted();
      const saved = writeNewFile(folder, screenshotFileName(asked), Buffer.from(picture, 'base64'));
      screenshots.push({ asked, saved });
      return saved;
    });
  },
} satisfies Record<string, Helper>;
