import { MODEL_ERROR_MESSAGES } from '../../fronts/agent/provider.js';

/** The English default of every text that the chat shows or announces. */
export const DEFAULT_LABELS = {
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
  undo: 'Undo',
  show_form: 'Show the form',
  you: 'You',
  thinking: 'Working…',
  reasoning: 'Thinking…',
  // The states of a call.
  pending: 'Waiting',
  confirming: 'Needs your approval',
  running: 'Running',
  done: 'Done',
  drafted: 'Filled in for you to submit',
  submitted: 'Submitted by you',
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
  answer_stopped: 'You stopped this answer.',
  answer_cut: 'This answer was not finished.',
  slow: 'The model is taking a while. You can wait, stop it, or retry.',
  cleared: 'The conversation was cleared.',
  too_many_tools: 'This page has more tools than the model takes, so some are left out.',
  ...MODEL_ERROR_MESSAGES,
};

/** The chat's user-facing texts by key, which a site can override or translate. */
export type Labels = typeof DEFAULT_LABELS;
/** Returns the chat's text for a key: the site's override, or else the default. */
export type LabelLookup = (key: keyof Labels) => string;
