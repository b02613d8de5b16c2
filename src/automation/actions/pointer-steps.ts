// The steps that use the mouse.

import type { Step } from '../../core/step.js';
import { locatorOfStep } from '../locators/locator.js';
import type { StepAction } from './action-runner.js';
import { runClickStep } from './clicks.js';
import { runDragStep } from './drag.js';
import { moveMouseOnto } from './mouse.js';
import { filesToUpload, uploadFiles } from './uploads.js';

export const POINTER_ACTIONS = {
  click: runClickStep,
  double_click: runClickStep,
  right_click: runClickStep,
  drag: runDragStep,

  hover: async (runner, step) =>
    void (await runner.whenActionable(locatorOfStep(step, 'any'), (each, round) =>
      moveMouseOnto(runner.context, each, 'point', round),
    )),

  async upload(runner, step) {
    const names = (step.value ?? '').split(/\r?\n/).map((line) => line.trim().replace(/^"(.*)"$/, '$1'));
    const files = await filesToUpload(names.filter(Boolean), runner.context.progress.permissions.uploadFolders);
    return uploadFiles(runner, locatorOfStep(step, 'file'), files);
  },
} satisfies Partial<Record<Step['do'], StepAction>>;
