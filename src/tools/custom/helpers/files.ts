// The helpers that touch the disk.
import { win32 } from 'node:path';
import * as z from 'zod';
import { filesToUpload, uploadFiles } from '../../../automation/actions/uploads.js';
import { selectorLocator } from '../../../automation/locators/selectors.js';
import { takeScreenshot } from '../../../automation/screenshot.js';
import { MAX_IMAGE_SIDE } from '../../../hub/images.js';
import { writeNewFile } from '../../../util/node/new-file.js';
import {
  booleanArgument,
  defineHelper,
  PATHS_ARGUMENT,
  positiveIntegerArgument,
  SELECTOR_ARGUMENT,
  stringArgument,
  withDefault,
} from './arguments.js';
import type { CustomToolCall } from './call.js';
import { runInput } from './input.js';

/** How many screenshots one call of a custom tool may save. */
export const MAX_SAVED_SCREENSHOTS = 100;

const MAX_FILE_NAME_LENGTH = 60;

/**
 * The real paths of the files that a custom tool uploads. Throws unless each is in an upload folder or is a screenshot
 * of this call.
 */
export async function resolveUploadPaths(
  { progress, screenshots }: CustomToolCall,
  paths: string[],
): Promise<string[]> {
  const files = paths.map(async (path) => {
    const taken = screenshots.findLast(({ asked, saved }) => path === asked || path === saved);
    return taken?.saved ?? filesToUpload([path], progress.permissions.uploadFolders);
  });
  return (await Promise.all(files)).flat();
}

/** Only the name of the path counts. It is made into a PNG file's name that is valid on every system. */
function screenshotFileName(path: string): string {
  const name = win32.basename(path).replace(/\.png$/i, '');
  const plain = [...name.replace(/[^\p{L}\p{N}_-]/gu, '_')].slice(0, MAX_FILE_NAME_LENGTH).join('');
  return `${plain.replace(/^(con|prn|aux|nul|com\d|lpt\d|)$/i, '$1_')}.png`;
}

/** The helpers of custom tools that upload files and save screenshots. */
export const FILE_HELPERS = {
  uploadFile: defineHelper(
    [SELECTOR_ARGUMENT, z.preprocess((given) => (typeof given === 'string' ? [given] : given), PATHS_ARGUMENT)],
    async (call, [selector, paths]) => {
      const files = await resolveUploadPaths(call, paths);
      if (!files.length) throw new Error('Give a path, or an array of paths.');
      await runInput(call, (actions) =>
        uploadFiles(actions, selectorLocator(actions.context, selector, 'first', 0), files),
      );
    },
  ),

  captureScreenshot: defineHelper(
    [
      withDefault(stringArgument('path'), '/tmp/shot.png'),
      withDefault(booleanArgument('fullPage'), false),
      withDefault(positiveIntegerArgument('maxDim'), MAX_IMAGE_SIDE),
    ],
    (call, [asked, fullPage, maxDim]) => {
      const { currentTabId, screenshots } = call;
      const limits = { maxSide: Math.min(maxDim, MAX_IMAGE_SIDE), maxPixels: Infinity };
      return call.enqueueInput(async () => {
        if (screenshots.length >= MAX_SAVED_SCREENSHOTS)
          throw new Error(`One call may save ${MAX_SAVED_SCREENSHOTS} screenshots.`);
        const session = await call.session(currentTabId);
        const { pictures } = await session.runAsCommand('Page.captureScreenshot', () =>
          takeScreenshot(session.lease.context, 'image/png', { full: fullPage }, limits),
        );
        const folder = await call.browser.downloadFolder();
        call.progress.signal.throwIfAborted();
        const saved = writeNewFile(folder, screenshotFileName(asked), Buffer.from(pictures[0]?.data ?? '', 'base64'));
        screenshots.push({ asked, saved });
        return saved;
      });
    },
  ),
};
