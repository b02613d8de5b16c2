import { realpath, stat } from 'node:fs/promises';
import { resolve } from 'node:path';
import { StepFailure } from '../../core/automation.js';
import { MAX_TARGET_WAIT_MS } from '../../core/step.js';
import { ignore } from '../../util/ignore.js';
import { isPathInside } from '../../util/node/is-path-inside.js';
import { describeElement, type Locator } from '../locators/locator.js';
import { pollUntil } from '../polling.js';
import type { ActionRunner } from './action-runner.js';
import { sendGuardedInput } from './guarded-input.js';

/** Gives files to a file input, or to the file chooser that a click on any other element opens. */
export async function uploadFiles(runner: ActionRunner, locator: Locator, files: string[]): Promise<void> {
  const { context } = runner;
  const { target, result: input } = await runner.whenActionable(locator, ({ frame, id }) =>
    context.call(frame, 'resolveFileInput', id),
  );
  if (!input) await runner.click(target);
  if (!input && !(await pollUntil(context, MAX_TARGET_WAIT_MS, async () => Boolean(runner.fileChooser))))
    throw new StepFailure(`${await describeElement(context, target)} was clicked, and opened no file chooser.`);
  const { fileChooser } = runner;
  if (!input && !context.canReach(context.driver.frame(fileChooser?.frameId ?? '')))
    throw new StepFailure(`The file chooser is that of a frame which ${context.allowedBy} leaves out.`);
  if (files.length > 1 && !(input ?? fileChooser)?.isMultiple)
    throw new StepFailure(`${await describeElement(context, target)} takes one file.`);
  const send = async (): Promise<unknown> =>
    input ? context.input.setInputFiles(target.frame, input.id, files) : fileChooser?.setFiles(files);
  await sendGuardedInput(context, target, input ? 'files' : 'chosen-files', () => context.waitForAnswer(send));
}

/** Resolves file names to real paths inside the upload folders. A file outside them fails like one that does not exist. */
export async function filesToUpload(names: readonly string[], folders: readonly string[]): Promise<string[]> {
  if (!folders.length)
    throw new StepFailure('No folder is open to uploads. The user can name one with --allow-upload <dir>.');
  const real = (path: string): Promise<string | undefined> => realpath(path).catch(ignore());
  const roots = (await Promise.all(folders.map(real))).filter((root) => root !== undefined);

  async function fileOf(name: string): Promise<string> {
    for (const root of roots) {
      const path = await real(resolve(root, name));
      if (path && roots.some((each) => isPathInside(each, path)) && (await stat(path)).isFile()) return path;
    }
    throw new StepFailure(
      `There is no file ${JSON.stringify(name)} in the folders of --allow-upload: ${folders.join(', ')}.`,
    );
  }

  return Promise.all(names.map(fileOf));
}
