// Runs a model's tool call through the hub: parses its arguments, and turns the outcome into a state and a text result.

import { outcomeUnknownError, PagewireError } from '../../core/errors.js';
import type { Page } from '../../core/page.js';
import type { Outcome, Tool } from '../../core/tool.js';
import { callDeniedError } from '../../hub/approvals.js';
import { brokenToolFileError } from '../../hub/broken-tool-file.js';
import { untrustedContentWarning } from '../../hub/call-runner.js';
import type { ClientSession } from '../../hub/clients/client-session.js';
import { outcomeNotes, textPart, toErrorResult, toToolResult } from '../../hub/content.js';
import type { Hub } from '../../hub/hub.js';
import { restoreInput } from '../../hub/listing.js';
import type { RegisteredTool } from '../../hub/page-registry.js';
import { isHiddenDebuggingTool, type Policy } from '../../hub/policy.js';
import type { PreparedCall } from '../../hub/prepared-call.js';
import { runOrQueueValidation } from '../../schema/validate.js';
import { errorMessage } from '../../util/error-message.js';
import { InexactNumberError, type JsonObject, parseExactJson } from '../../util/json.js';
import type { CallResult, ToolCall } from './conversation.js';
import type { HubPage } from './hub-page.js';
import { toModelResult } from './result-text.js';

/** A model's tool call that waits for the person's approval, as `AgentOptions.approve` gets it. */
export interface Approval {
  call: ToolCall;
  tool: Tool;
  /** What the tool will get. */
  input: JsonObject;
  /** @internal Only `ask` has a browser in which a form can be submitted, or a dialog answered. */
  submits?: boolean;
  /** @internal */
  dialog?: string;
  /** Aborts when the question is withdrawn. */
  signal: AbortSignal;
}

/** Which of a model's tool calls need approval, who gives it, and how long a call may take. */
export interface CallRules {
  /** Which calls wait for `approve`. By default, those of tools marked consequential or destructive. */
  confirm?: Policy['confirm'];
  /** Asks the person. Without it, a call that needs approval is refused. */
  approve?(approval: Approval): boolean | Promise<boolean>;
  /** The time limit of a call, from when it starts to run. */
  timeoutMs?: number;
}

/** What the tool calls of one model reply are run with. */
export interface Turn extends CallRules {
  hub: Hub;
  page: Page;
  builtIns?: HubPage['builtIns'];
  onOutcome?: HubPage['onOutcome'];
  session: ClientSession;
  /** The tools that the model was shown, by its names for them. */
  offered: ReadonlyMap<string, RegisteredTool>;
  signal: AbortSignal;
}

type CallEnding = { state: ToolCall['state']; result: CallResult };
type Update = (change: Partial<ToolCall>) => void;

/**
 * Runs a model's tool call to its end, and never rejects. `update` gets each new state before the work of that state
 * begins.
 */
export async function runToolCall(call: ToolCall, turn: Turn, update: Update): Promise<void> {
  const ending = await callHub(call, turn, update).catch((cause: unknown): CallEnding => {
    const isDenied = cause instanceof PagewireError && cause.code === 'denied';
    return { state: isDenied ? 'denied' : 'failed', result: toModelResult(toErrorResult(errorMessage(cause))) };
  });
  update(ending);
}

function prepareCall(call: ToolCall, turn: Turn): PreparedCall | Promise<PreparedCall> {
  const { hub, page, builtIns = [], session, offered, signal } = turn;
  const builtIn = builtIns.find(({ name }) => name === call.name);
  if (builtIn) return builtIn.prepare({ hub, session, input: parseArguments(call.arguments) });
  const isDebugging = (each: RegisteredTool): boolean =>
    each.listedName === call.name && isHiddenDebuggingTool(hub.policy, each);
  const shown = offered.get(call.name) ?? hub.registry.tools(page).find(isDebugging);
  if (!shown)
    throw (
      brokenToolFileError(hub.siteTools, call.name) ??
      noSuchToolError(call.name, [...offered.keys(), ...builtIns.map(({ name }) => name)])
    );
  // The page may have reloaded while the model wrote. The name still means the same tool.
  const registered = hub.tools(shown.page).find(({ listedName }) => listedName === call.name) ?? shown;
  const given = parseArguments(call.arguments);
  return runOrQueueValidation(shown.tool.inputSchema, { interrupt: hub.interrupt, signal }, (interrupt) =>
    hub.prepareCall(registered, restoreInput(shown.tool, given, interrupt), session),
  );
}

async function callHub(call: ToolCall, turn: Turn, update: Update): Promise<CallEnding> {
  const { session, signal, approve, confirm = 'consequential', timeoutMs } = turn;
  const prepared = await prepareCall(call, turn);
  let hasStarted = false;
  const outcome = await session.call(prepared, {
    signal,
    confirm,
    timeoutMs,
    async approve({ input, submits, dialog, signal }) {
      if (!approve) throw noApproverError();
      if (dialog === undefined) update({ state: 'confirming' });
      return approve({
        call,
        tool: prepared.tool,
        input,
        signal,
        ...(dialog === undefined ? submits && { submits } : { dialog }),
      });
    },
    // A navigation may destroy the chat before the page has settled, and the conversation is then saved as it stands.
    onOutcome(early) {
      if (early.status !== 'canceled') Object.assign(call, toCallEnding(early, untrustedContentWarning(prepared)));
    },
    onStart() {
      update({ state: 'running' });
      hasStarted = !signal.aborted;
    },
  });
  turn.onOutcome?.(call, prepared, outcome);
  if (outcome.status === 'canceled' && signal.aborted) {
    const text = hasStarted
      ? (outcome.errorText ?? outcomeUnknownError('The person stopped it').message)
      : 'The tool was not called: the person stopped.';
    return { state: 'stopped', result: { text, isError: true } };
  }
  const warning = untrustedContentWarning(prepared);
  const reported = warning ? { ...outcome, notes: outcome.notes?.slice(1) } : outcome;
  return toCallEnding(reported, warning);
}

/** A long result is cut off at its end, so the warning goes before it, and the notes come after the cut. */
function toCallEnding(outcome: Outcome, warning: string | undefined): CallEnding {
  const result = toToolResult({ ...outcome, navigatedTo: undefined, notes: [] });
  if (warning) result.content.unshift(textPart(warning));
  const state = result.isError ? 'failed' : outcome.status === 'awaiting_submission' ? 'drafted' : 'done';
  return { state, result: toModelResult(result, outcomeNotes(outcome)) };
}

function parseArguments(text: string): unknown {
  try {
    return parseExactJson(text);
  } catch (cause) {
    const problem =
      cause instanceof InexactNumberError
        ? cause.message
        : `its arguments are not valid JSON (${errorMessage(cause)}). You wrote: ${text.slice(0, 500)}`;
    throw new PagewireError('invalid_input', `The tool was not called: ${problem}`);
  }
}

function noSuchToolError(name: string, names: string[]): PagewireError {
  const others = names.length ? `The tools are: ${names.join(', ')}.` : 'The page has no tools now.';
  return new PagewireError('unknown_tool', `There is no tool "${name}". ${others}`);
}

/** The `denied` error for a call that needs approval when nobody can be asked. */
export function noApproverError(): PagewireError {
  return callDeniedError("it needs a person's yes, and nobody can be asked");
}
