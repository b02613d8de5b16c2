import { PLAIN_WORDS } from '../../fronts/agent/provider.js';

/** Every text that the chat shows or announces. */
export const LABELS = {
  title: 'Assistant',
  greeting: 'Ask a question, or say what you would like done on this page.',
  placeholder: 'Message',
  launcher: 'Ask',
  send: 'Send',
  stop: 'Stop',
  clear: 'New chat',
  close: 'Close',
  retry: 'Retry',
  continue: 'Continue',
  allow: 'Allow',
  deny: 'Deny',
  you: 'You',
  thinking: 'Working…',
  // The states of a call.
  pending: 'Waiting',
  confirming: 'Needs your approval',
  running: 'Running',
  done: 'Done',
  drafted: 'Filled in for you to submit',
  navigated: 'Page changed',
  failed: 'Failed',
  denied: 'Denied',
  stopped: 'Stopped',
  // Why an answer is missing or short.
  setup:
    'No model is set. Give this element the URL of your model endpoint: <pagewire-chat endpoint="/api/chat" provider="openai" model="…">',
  turn_limit: 'The assistant reached its limit of steps before it finished.',
  length: 'The answer was cut off at its length limit.',
  refused: 'The model declined to answer.',
  empty: 'The model gave no answer.',
  interrupted: 'The answer was interrupted.',
  too_many_tools: 'This page has more tools than the model takes, so some are left out.',
  ...PLAIN_WORDS,
};

export type Labels = typeof LABELS;
export type Label = (key: keyof Labels) => string;
