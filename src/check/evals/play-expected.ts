import { failed } from '../../core/outcome.js';
import { type EvalCase, requiredCalls } from './format.js';
import { type Failure, judgeAnswer } from './judge.js';
import type { Player } from './run.js';
import { sampleArguments } from './samples.js';
import { inTime, lacksTool, type Stage, waitForTool } from './stage.js';

/** Makes a case's required calls as they are written, and stops at the first that goes wrong. */
export const expectedCallsPlayer: Player = {
  whyNot: ({ expectedCall }) =>
    requiredCalls(expectedCall).length ? undefined : 'It requires no call, so only a model can be tested with it.',

  async play({ expectedCall }: EvalCase, stage: Stage): Promise<Failure | undefined> {
    const { hub, signal, calls } = stage;
    for (const expected of requiredCalls(expectedCall)) {
      const registered = await waitForTool(stage, expected.functionName);
      if (!registered) return { ...lacksTool(stage, expected.functionName), about: expected };
      const input = inTime(stage, () => sampleArguments(expected.arguments ?? {}, registered.tool.inputSchema));
      const outcome = await hub.call(registered, input, { caller: 'test', signal }).catch(failed);
      const call = { name: registered.tool.name, placed: registered, input, outcome };
      calls.push(call);
      const failure = inTime(stage, () => judgeAnswer(expected, call));
      if (failure) return failure;
    }
    return undefined;
  },
};
