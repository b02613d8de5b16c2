// The steps that use the mouse.

import type { Point } from '../../core/actionability.js';
import { StepFailure } from '../../core/automation.js';
import type { Step } from '../../core/step.js';
import { isActionabilityError } from '../locators/actionability.js';
import { actionabilityFailure, type ElementHandle, type Locator, locatorOfStep } from '../locators/locator.js';
import type { StepAction } from './action-runner.js';
import { dragAndDrop, findPointerPoint, moveMouseOnto, scrollIntoViewIfNeeded } from './mouse.js';
import { filesToUpload, uploadFiles } from './uploads.js';

export const POINTER_ACTIONS = {
  click: async (runner, step) => void (await runner.click(locatorOfStep(step, 'any'))),

  double_click: async () => {
    throw new StepFailure('Not built yet.');
  },
  right_click: async () => {
    throw new StepFailure('Not built yet.');
  },
  hover: async (runner, step) =>
    void (await runner.whenActionable(locatorOfStep(step, 'any'), (each, round) =>
      moveMouseOnto(runner.context, each, 'point', round),
    )),

  async drag(runner, step) {
    const { context } = runner;
    const findPoint = (locator: Locator): Promise<{ target: ElementHandle; result: Point }> =>
      runner.whenActionable(locator, (each, round) => scrollIntoViewIfNeeded(context, each, 'point', round));
    const { target: destination } = await findPoint(locatorOfStep(step, 'any', 'value'));
    const { target: source, result: start } = await runner.whenActionable(locatorOfStep(step, 'any'), (each, round) =>
      moveMouseOnto(context, each, 'click', round),
    );
    // The end is found before the drag, since the dragged element's own image may cover it later.
    const ahead = await findPointerPoint(context, destination, 'point');
    if (isActionabilityError(ahead) && ahead.notActionable === 'changed')
      throw await actionabilityFailure(context, destination, ahead);
    const findEnd = async (): Promise<Point> =>
      isActionabilityError(ahead) ? (await findPoint(destination)).result : ahead;
    await dragAndDrop(context, { source, start, destination }, findEnd);
    return undefined;
  },

  async upload(runner, step) {
    const names = (step.value ?? '').split(/\r?\n/).map((line) => line.trim().replace(/^"(.*)"$/, '$1'));
    const files = await filesToUpload(names.filter(Boolean), runner.context.progress.permissions.uploadFolders);
    await uploadFiles(runner, locatorOfStep(step, 'file'), files);
    return undefined;
  },
} satisfies Partial<Record<Step['do'], StepAction>>;
