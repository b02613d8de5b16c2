import { realpath, stat } from 'node:fs/promises';
import { resolve } from 'node:path';
import { StepFailure } from '../core/access.js';
import { MAX_TARGET_WAIT_MS } from '../core/step.js';
import { ignore } from '../util/ignore.js';
import { isPathInside } from '../util/node/is-path-inside.js';
import type { Hands } from './hands.js';
import { eventually } from './patience.js';
import { describe, type Wish } from './targets.js';
import { sendWatched } from './watched-input.js';

/** Gives files to an input, or to the chooser that a click on anything else opens. */
export async function upload(hands: Hands, wish: Wish, files: string[]): Promise<void> {
  const { view } = hands;
  const { target, result: input } = await hands.take(wish, ({ world, id }) => view.ask(world, 'fileInput', id));
  if (!input) await hands.click(target);
  if (!input && !(await eventually(view, MAX_TARGET_WAIT_MS, async () => Boolean(hands.chooser))))
    throw new StepFailure(`${await describe(view, target)} was clicked, and opened no file chooser.`);
  const { chooser } = hands;
  if (!input && !view.reaches(view.tab.frames.get(chooser?.frameId ?? '')))
    throw new StepFailure(`The file chooser is that of a frame which ${view.allowedBy} leaves out.`);
  if (files.length > 1 && !(input ? input.isMultiple : chooser?.mode === 'selectMultiple'))
    throw new StepFailure(`${await describe(view, target)} takes one file.`);
  const send = async (): Promise<void> => {
    const { backendNodeId } = input ? await target.world.nodeOf(input.id) : (chooser ?? {});
    await (input ? target.world : chooser)?.session.send('DOM.setFileInputFiles', { files, backendNodeId });
  };
  await sendWatched(view, target, input ? 'files' : 'chosen-files', () => view.answerTo(send));
}

/** The real paths of these files. A file outside the folders is not even said to exist. */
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
