// A custom tool of the kind `page`. It sends no CDP commands, so it needs no session of its own.

import { outcomeUnknownError, PagewireError } from '../../../core/errors.js';
import {
  completedOutcome,
  errorOutcome,
  MAX_RESULT_SIZE,
  resultTooLargeError,
  runUnlessCanceled,
} from '../../../core/outcome.js';
import { DriverError } from '../../../core/page-driver.js';
import type { Outcome } from '../../../core/tool.js';
import { ignore, logIgnored } from '../../../util/ignore.js';
import type { JsonObject } from '../../../util/json.js';
import type { CustomToolCall } from './call.js';

/**
 * Runs in the page, with an AbortController as `this`. It returns everything in one value, since the document may go
 * right afterwards.
 */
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

/** Runs the function of a `page` custom tool in its tab's top document. */
export function runPageTool(call: CustomToolCall, source: string, input: JsonObject): Promise<Outcome> {
  const { homeTab, progress } = call;
  const { signal } = progress;
  return runUnlessCanceled(signal, async () => {
    const frame = homeTab.context.mainFrame();
    progress.setStatus({ waitsFor: 'its page to answer' });
    await homeTab.ready;
    const execute = await call.hooks.prepare(source);
    // The handle dies with its document, so the tool can't run in the next one.
    const controller = await homeTab.raw.evaluateHandle('new AbortController()');
    const abort = (): unknown => controller.call('function () { this.abort(); }').catch(ignore());
    // Only until the tool returns: what it leaves running on purpose, such as a navigation, is not aborted.
    signal.addEventListener('abort', abort);
    try {
      signal.throwIfAborted();
      homeTab.assertAllowed();
      if (!homeTab.context.isCurrent(frame))
        throw new PagewireError(
          'unavailable',
          'The tool was not called: its page has just left. List the tools again.',
        );
      progress.setStatus(undefined);
      const run = `function () { return (${RUN}).call(this, (${execute}\n), arguments[0]); }`;
      const result = await controller.call(run, input).catch((error) => {
        throw error instanceof DriverError ? outcomeUnknownError('The page left before the tool answered') : error;
      });
      return 'exception' in result ? errorOutcome(result.exception) : outcomeOf(result.value);
    } finally {
      signal.removeEventListener('abort', abort);
      controller.dispose();
    }
  });
}

/** The page shares a world with the tool and may have tampered with `JSON`, so the answer is not trusted. */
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
