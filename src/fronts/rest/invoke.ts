import { randomUUID } from 'node:crypto';
import type { Context } from 'hono';
import { PagewireError } from '../../core/errors.js';
import { readTextBody } from '../../http/json-body.js';
import { brokenToolFileError } from '../../hub/broken-tool-file.js';
import type { CallOptions } from '../../hub/call-runner.js';
import type { CallHistory } from '../../hub/clients/call-history.js';
import { callForClient } from '../../hub/clients/client-calls.js';
import { CLIENT_HEADER, ClientSession } from '../../hub/clients/client-session.js';
import { outcomeNotes } from '../../hub/content.js';
import type { Hub } from '../../hub/hub.js';
import type { RegisteredTool } from '../../hub/page-registry.js';
import { invocationResultBody } from './bodies.js';
import { type RestOperation, withBody } from './operation.js';
import { Invocation, InvocationResult, OutcomeUnknown, Problem } from './schemas.js';

/** Of a client that names itself. */
export function sessionOf(hub: Hub, context: Context): ClientSession | undefined {
  const client = context.req.header(CLIENT_HEADER);
  return client ? ClientSession.named(hub, `REST ${client}`, 'identified') : undefined;
}

/** Clients without a name share one for each user agent, since Kernel's SDKs repeat a request that has timed out. */
export function historyOf(hub: Hub, context: Context): CallHistory {
  return (sessionOf(hub, context) ?? ClientSession.named(hub, restCallerName(context), 'anonymous')).history;
}

export function restCallerName(context: Context): string {
  const client = context.req.header('user-agent')?.split(' ', 1)[0];
  return client ? `REST ${client}` : 'REST';
}

export function invokeOperation(hub: Hub): RestOperation {
  return {
    id: 'invokeTool',
    method: 'post',
    path: '/webmcp/invoke',
    tool: {},
    summary: 'Call a tool by its reference. Closing the connection cancels the call.',
    answers: {
      200: ['The call ended, or filled a form that awaits its person.', InvocationResult],
      403: ['The Host or the Origin is not allowed, or policy or a person refused the call.', Problem],
      404: ['The reference is unknown or stale.', Problem],
      502: ['The browser could not be reached. The tool was not called.', Problem],
      504: [
        'Time ran out or the document went away after the call began, or it repeats an abandoned one. Do not retry.',
        OutcomeUnknown,
      ],
    },
    ...withBody(Invocation, async (context, { tool_ref, timeout_sec }) => {
      // The page gets the input as it was sent: the parser's copy lacks a key named __proto__.
      const { input }: { input: unknown } = JSON.parse(await readTextBody(context));
      const registered = hub.registry.toolByRef(tool_ref);
      if (!registered) {
        const former = hub.registry.formerTool(tool_ref);
        const broken = former && !former.isPagesOwn ? brokenToolFileError(hub.siteTools, former.name) : undefined;
        const message = broken?.message ?? 'The tool_ref is unknown or stale. List the tools again.';
        hub.logUnresolvedCall(
          tool_ref,
          input,
          { caller: restCallerName(context) },
          new PagewireError('unknown_tool', message),
        );
        return context.json({ message }, 404);
      }
      return invoke(hub, context, registered, input, { news: sessionOf(hub, context), timeoutMs: timeout_sec * 1000 });
    }),
  };
}

/** Kernel's shape has no room for notes, so only a call with `news` gets them. */
export async function invoke(
  hub: Hub,
  context: Context,
  registered: RegisteredTool,
  input: unknown,
  options: Pick<CallOptions, 'news' | 'timeoutMs'>,
): Promise<Response> {
  const id = randomUUID();
  const caller = restCallerName(context);
  try {
    const outcome = await callForClient(
      hub,
      historyOf(hub, context),
      { placed: registered, input, namesPage: true },
      { ...options, id, caller, signal: context.req.raw.signal },
    );
    const notes = options.news ? outcomeNotes(outcome) : [];
    return context.json({ ...invocationResultBody(id, outcome), ...(notes.length && { notes }) });
  } catch (cause) {
    if (!(cause instanceof PagewireError)) throw cause;
    const { code, message } = cause;
    if (code === 'over_limit') return context.json(invocationResultBody(id, { status: 'error', errorText: message }));
    // An SDK repeats a request that timed out without telling its program, for which the call may thus have run.
    if (code !== 'outcome_unknown' && code !== 'repeated_call') throw cause;
    // Kernel's clients repeat a request that got a 5xx, unless this header tells them not to.
    return context.json({ code: 'outcome_unknown', message, invocation_id: id }, 504, { 'x-should-retry': 'false' });
  }
}
