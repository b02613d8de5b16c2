import { createHash, randomUUID } from 'node:crypto';
import {
  CLIENT_CAPABILITIES_META_KEY,
  CLIENT_INFO_META_KEY,
  type ClientCapabilities,
  type Implementation,
  type InputRequiredResult,
  inputRequired,
  inputResponse,
  type Server,
  type ServerContext,
} from '@modelcontextprotocol/server';
import { MAX_PENDING_CONSENTS } from '../../core/limits.js';
import { printable } from '../../core/printable.js';
import type { JsonObject } from '../../core/tool.js';
import { keepWithin } from '../../hub/call-log.js';
import type { PlacedTool } from '../../hub/directory.js';

const ANSWER_KEY = 'consent';
const MOST_SHOWN_INPUT = 4000;

/** The call that each open question is about. An answer uses its question up, so one yes is one call. */
const questions = new Map<string, string>();

/** New clients say who they are in every request, and old ones once. */
function clientOf(server: Server, { mcpReq }: ServerContext): { info?: Implementation; can?: ClientCapabilities } {
  const envelope: JsonObject = mcpReq.envelope ?? {};
  return {
    info: (envelope[CLIENT_INFO_META_KEY] as Implementation | undefined) ?? server.getClientVersion(),
    can: (envelope[CLIENT_CAPABILITIES_META_KEY] as ClientCapabilities | undefined) ?? server.getClientCapabilities(),
  };
}

export function callerOf(server: Server, context: ServerContext): string {
  return `MCP ${clientOf(server, context).info?.name ?? 'client'}`;
}

/**
 * The person's answer to this very call, or else the question to send them, after which the request comes again.
 * Nothing where the client can't ask.
 */
export function elicitConsent(
  server: Server,
  context: ServerContext,
  { ref, tool, frame }: PlacedTool,
  input: JsonObject,
): boolean | InputRequiredResult | undefined {
  const { elicitation } = clientOf(server, context).can ?? {};
  if (!elicitation || (elicitation.url && !elicitation.form)) return undefined;

  const call = createHash('sha256')
    .update(`${ref} ${JSON.stringify(input)}`)
    .digest('base64');
  const asked = context.mcpReq.requestState<string>() ?? '';
  const answer = inputResponse(context.mcpReq.inputResponses, ANSWER_KEY);
  const isAboutThisCall = questions.get(asked) === call;
  questions.delete(asked);
  if (isAboutThisCall && answer.kind === 'elicit') return answer.action === 'accept';

  const requestState = randomUUID();
  keepWithin(questions.set(requestState, call), MAX_PENDING_CONSENTS);
  const text = JSON.stringify(input, null, 2);
  const rest = text.length > MOST_SHOWN_INPUT ? `\n… and ${text.length - MOST_SHOWN_INPUT} more characters` : '';
  const message = printable(
    `Allow one call of ${JSON.stringify(tool.name)} on ${frame.origin}?\n${text.slice(0, MOST_SHOWN_INPUT)}${rest}`,
  );
  const question = inputRequired.elicit({ message, requestedSchema: { type: 'object', properties: {} } });
  return inputRequired({ requestState, inputRequests: { [ANSWER_KEY]: question } });
}
