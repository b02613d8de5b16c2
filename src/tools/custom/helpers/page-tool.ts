// A tool of the kind `page`. It needs no session of its own, since it sends no commands.

import { outcomeUnknownError, PagewireError } from '../../../core/errors.js';
import {
  completedOutcome,
  errorOutcome,
  MAX_RESULT_SIZE,
  resultTooLargeError,
  runUnlessCanceled,
} from '../../../core/outcome.js';
import type { Outcome } from '../../../core/tool.js';
import { CdpError } from '../../../drivers/cdp/connection.js';
import { logIgnored } from '../../../util/ignore.js';
import type { JsonObject } from '../../../util/json.js';
import type { CustomToolCall } from './call.js';
import { describeException } from './target-session.js';

/** It has the AbortController as `this`. Its answer is one value, since the document may go right after it. */
const RUN = `async function (execute, input) {
  let output;
  try {
    output = await execute(input, { signal: this.signal });
  } catch (thrown) {
    return { errorText: String(thrown?.message || thrown) };
  }
  try {
    const json = JSON.stringify(output) ?? 'null';
    return json.length > ${MAX_RESULT_SIZE} ? { isTooLarge: true } : { json };
  } catch (thrown) {
    return { errorText: 'The tool ran, but its result is not JSON: ' + thrown?.message };
  }
}`;

export function runPageTool(call: CustomToolCall, source: string, input: JsonObject): Promise<Outcome> {
  const { homeTab: seat } = call;
  const { signal } = call.progress;
  const { id, session, frames } = seat.tab;
  return runUnlessCanceled(signal, async () => {
    const frame = seat.view.mainFrame();
    call.progress.setStatus({ waitsFor: 'its page to answer' });
    await seat.ready;
    const execute = await call.hooks.prepare(source);
    // The handle dies with its document, so the tool can't run in the next one.
    const { objectId } = (await session.send('Runtime.evaluate', { expression: 'new AbortController()' })).result;
    const abort = (): unknown =>
      session.sendMayFail('Runtime.callFunctionOn', { objectId, functionDeclaration: 'function () { this.abort(); }' });
    // What a tool has left running on purpose, such as a navigation, is not aborted once it has answered.
    signal.addEventListener('abort', abort);
    try {
      signal.throwIfAborted();
      seat.assertAllowed();
      if (frames.get(id) !== frame)
        throw new PagewireError(
          'unavailable',
          'The tool was not called: its page has just left. List the tools again.',
        );
      call.progress.setStatus(undefined);
      const running = session.send('Runtime.callFunctionOn', {
        objectId,
        functionDeclaration: `function () { return (${RUN}).call(this, (${execute}\n), arguments[0]); }`,
        arguments: [{ value: input }],
        awaitPromise: true,
        returnByValue: true,
      });
      const { result, exceptionDetails } = await seat.trackScript(id, running).catch((error) => {
        throw error instanceof CdpError ? outcomeUnknownError('The page left before the tool answered') : error;
      });
      return exceptionDetails ? errorOutcome(describeException(exceptionDetails)) : outcomeOf(result.value);
    } finally {
      signal.removeEventListener('abort', abort);
      if (objectId) void session.sendMayFail('Runtime.releaseObject', { objectId });
    }
  });
}

/** The page shares a world with the tool, and may have bent what makes the answer. */
function outcomeOf(answer: unknown): Outcome {
  const { json, errorText, isTooLarge } = Object(answer) as JsonObject;
  if (isTooLarge) throw resultTooLargeError();
  if (errorText !== undefined) return errorOutcome(errorText);
  let output: unknown;
  try {
    output = JSON.parse(json as string);
  } catch (error) {
    logIgnored(error);
    return errorOutcome("The page's result can't be read.");
  }
  return completedOutcome(output);
}
