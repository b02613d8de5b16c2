import { errorOutcome } from '../../core/outcome.js';
import { ClientSession } from '../../hub/clients/client-session.js';
import { checkCallResult, type EvalFailure } from './check-calls.js';
import { type EvalContext, missingToolFailure, waitForTool, withMatchingTimeout } from './context.js';
import { type EvalCase, requiredCalls } from './format.js';
import type { EvalRunner } from './run.js';
import { sampleArguments } from './samples.js';

/**
 * Runs an eval case without a model: makes its required calls as they are written, and stops at the first that fails.
 */
export const expectedCallsRunner: EvalRunner = {
  skipReason: ({ expectedCall }) =>
    requiredCalls(expectedCall).length ? undefined : 'It requires no call, so only a model can be tested with it.',

  async run({ expectedCall }: EvalCase, context: EvalContext): Promise<EvalFailure | undefined> {
    const { hub, signal, calls } = context;
    const session = new ClientSession(hub, { kind: 'local', caller: 'test', tracksChanges: false });
    for (const expected of requiredCalls(expectedCall)) {
      const registered = await waitForTool(context, expected.functionName);
      if (!registered) return { ...missingToolFailure(context, expected.functionName), about: expected };
      const input = withMatchingTimeout(context, () =>
        sampleArguments(expected.arguments ?? {}, registered.tool.inputSchema),
      );
      const prepared = hub.prepareCall(registered, input, session);
      const outcome = await session.call(prepared, { signal }).catch(errorOutcome);
      const call = { name: registered.tool.name, registered: prepared, input, outcome };
      calls.push(call);
      const failure = withMatchingTimeout(context, () => checkCallResult(expected, call));
      if (failure) return failure;
    }
    return undefined;
  },
};
