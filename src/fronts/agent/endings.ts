import type { Answer } from './agent.js';

/** What a command tells its user for each way in which a model's answer can end early. */
export const UNFINISHED_ANSWER_MESSAGES: Partial<Record<Answer['ending'], string>> = {
  turn_limit: 'The model used up its turns before it had an answer. Allow more with --max-turns.',
  length: "The answer is cut off: it reached the model's limit of tokens.",
  refused: 'The model declined to answer.',
};
