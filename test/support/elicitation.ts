import { ElicitRequestSchema } from '@modelcontextprotocol/sdk/types.js';
import { MCP_CLIENTS } from './serve.js';

export const ELICITING_CLIENT = { capabilities: { elicitation: { form: {} } } };
export const APPROVAL = { action: 'accept', content: { allow: true } };

/**
 * Answers the client's elicitations with these actions in turn, and returns the growing list of their messages.
 * An action may be a function from the request to the reply.
 */
export function answerElicitations(client, ...actions) {
  const questions = [];
  const answer = ({ params }) => {
    questions.push(params.message);
    const action = actions.shift();
    if (typeof action === 'function') return action(params);
    return action === 'accept' ? APPROVAL : { action };
  };
  client.setRequestHandler(
    client instanceof MCP_CLIENTS['1.x'][0] ? ElicitRequestSchema : 'elicitation/create',
    answer,
  );
  return questions;
}
