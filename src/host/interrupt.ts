import { createContext, Script } from 'node:vm';
import type { TimeLimitedRunner } from '../schema/validate.js';
import { queueIfSlow } from './check-queue.js';

let sandbox: { work?: () => unknown } | undefined;
const runWork = new Script('work()');

/**
 * Runs synchronous work with a time limit, in `node:vm`. That is the one way in Node to stop a regular expression that
 * backtracks for ever.
 */
export const vmInterrupter: TimeLimitedRunner = (work, ms) => {
  sandbox ??= createContext({});
  sandbox.work = work;
  try {
    return runWork.runInContext(sandbox, { timeout: ms });
  } finally {
    sandbox.work = undefined;
  }
};
vmInterrupter.queue = (...request) => queueIfSlow(vmInterrupter, ...request);
