import { realpath, stat } from 'node:fs/promises';
import { resolve } from 'node:path';
import { StepFailure, type StepReport } from '../../core/automation.js';
import { MAX_TARGET_WAIT_MS } from '../../core/step.js';
import { ignore } from '../../util/ignore.js';
import { isPathInside } from '../../util/node/is-path-inside.js';
import { isActionabilityError } from '../locators/actionability.js';
import { describeElement, type ElementHandle, type Locator } from '../locators/locator.js';
import { pollUntil } from '../polling.js';
import type { ActionRunner } from './action-runner.js';
import { dropFiles } from './file-drop.js';
import { sendGuardedInput } from './guarded-input.js';
import { findPointerPoint } from './mouse.js';

/**
 * Gives files to a file input, to the file chooser that a click on another element opens, or to a drop zone. What looks
 * clickable is clicked first, since a drop on it might go to a zone around it that serves another purpose.
 */
export async function uploadFiles(
  runner: ActionRunner,
  locator: Locator,
  files: string[],
): Promise<StepReport | undefined> {
  const { context } = runner;
  const { target, result: input } = await runner.whenActionable(locator, ({ frame, id }) =>
    context.call(frame, 'resolveFileInput', id),
  );
  if (!input) {
    const looksClickable = await context.call(target.frame, 'looksClickable', target.id);
    const dropped = !looksClickable && (await dropFiles(runner, target, files, ['element']));
    if (dropped) return dropped;
    await runner.click(target);
    if (!(await pollUntil(context, MAX_TARGET_WAIT_MS, async () => Boolean(runner.fileChooser))))
      return dropAfterClick(runner, target, files);
  }
  const { fileChooser } = runner;
  if (!input && !context.canReach(context.driver.frame(fileChooser?.frameId ?? '')))
    throw new StepFailure(`The file chooser is that of a frame which ${context.allowedBy} leaves out.`);
  if (files.length > 1 && !(input ?? fileChooser)?.isMultiple)
    throw new StepFailure(`${await describeElement(context, target)} takes one file.`);
  const send = async (): Promise<unknown> =>
    input ? context.input.setInputFiles(target.frame, input.id, files) : fileChooser?.setFiles(files);
  await sendGuardedInput(context, target, input ? 'files' : 'chosen-files', () => context.waitForAnswer(send));
  return undefined;
}

async function dropAfterClick(runner: ActionRunner, target: ElementHandle, files: string[]): Promise<StepReport> {
  const { context } = runner;
  const lead = `${await describeElement(context, target)} was clicked, and opened no file chooser`;
  // If the click has opened a dialog or led elsewhere, the files are not meant for what is there instead.
  const point = await findPointerPoint(context, target, 'point').catch(ignore());
  if (!point || isActionabilityError(point)) throw new StepFailure(`${lead}.`);
  const dropped = await dropFiles(runner, target, files, ['element', 'page']);
  if (!dropped) throw new StepFailure(`${lead}. It takes no dropped files either.`);
  return { notes: [`${lead}, so the files were dropped on it.`, ...(dropped.notes ?? [])] };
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
