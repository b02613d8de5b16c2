import { StepFailure } from '../../core/automation.js';
import type { StepAction } from './action-runner.js';

export const collectRows: StepAction = async () => {
  throw new StepFailure('Not built yet.');
};
