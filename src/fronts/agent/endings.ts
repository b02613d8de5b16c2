import type { Answer } from './agent.js';

/** For the user of a command. */
export const UNFINISHED_ANSWER_MESSAGES: Partial<Record<Answer['ending'], string>> = {
  turn_limit: 'The model used up its turns before it had an answer. Allow more with --max-turns.',
  length: "The answer is cut off: it reached the model's limit of tokens.",
  refused: 'The model declined to answer.',
};
