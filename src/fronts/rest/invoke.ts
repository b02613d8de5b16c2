import { randomUUID } from 'node:crypto';
import type { Context } from 'hono';
import { PagewireError } from '../../core/errors.js';
import { parseJsonBody, readTextBody } from '../../http/json-body.js';
import { brokenToolFileError } from '../../hub/broken-tool-file.js';
import type { ClientSession } from '../../hub/clients/client-session.js';
import { outcomeNotes } from '../../hub/content.js';
import type { Hub } from '../../hub/hub.js';
import type { PreparedCall } from '../../hub/prepared-call.js';
import { invocationResultBody } from './bodies.js';
import type { RestOperation } from './operation.js';
import { Invocation, InvocationResult, OutcomeUnknown, Problem } from './schemas.js';
import { restCallerName, restSessionOf } from './sessions.js';

/** The REST route that calls a tool by its reference: `POST /webmcp/invoke`. */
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
    body: Invocation,
    async handle(context) {
      const { data, raw } = parseJsonBody(await readTextBody(context), Invocation);
      const { tool_ref, timeout_sec } = data;
      // The page gets the input as it was sent: the schema's copy lacks a key named __proto__.
      const { input } = raw;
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
      // Kernel's answer has no field for notes, so only a client that names itself gets them.
      const session = restSessionOf(hub, context, { hasRoomForNotes: false });
      return invoke(context, session, hub.prepareCall(registered, input, session), timeout_sec * 1000);
    },
  };
}

/** Runs a call, and answers in the form of Kernel's API. The answer has notes if the session tracks changes. */
export async function invoke(
  context: Context,
  session: ClientSession,
  call: PreparedCall,
  timeoutMs?: number,
): Promise<Response> {
  const id = randomUUID();
  try {
    const { signal } = context.req.raw;
    const outcome = await session.call(call, { id, caller: restCallerName(context), signal, timeoutMs });
    const notes = session.changes ? outcomeNotes(outcome) : [];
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
