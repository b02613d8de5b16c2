// Finds the parts of a call's arguments that have to stay out of the call log.

import { isSecretName } from '../schema/secret-names.js';
import { type MaskedInput, maskSecretArguments } from '../schema/secrets.js';
import { MASK_TEXT } from '../util/secret-mask.js';
import type { CallTarget, FormerTool } from './page-registry.js';
import type { PreparedCall } from './prepared-call.js';

/** What the call log needs to know of a call besides its arguments. */
export type LoggedTarget = CallTarget & Pick<PreparedCall, 'displayInput'>;

/** A call's masked arguments, and the secrets that were found in them. */
export interface CallSecrets extends MaskedInput {
  /**
   * The text that the call types into the page. It counts as secret until its field is known not to be a password's.
   */
  typed: string[];
}

/** Finds the secrets in a call's arguments: by the tool's schema, by their names, and by what the call types. */
export function findCallSecrets({ tool, displayInput }: LoggedTarget, input: unknown): CallSecrets {
  const shown = displayInput?.('log') ?? input;
  const found = maskSecretArguments(input, tool.inputSchema);
  if (shown === input) return { ...found, typed: [] };
  return {
    ...found,
    masked: maskSecretArguments(shown, tool.inputSchema).masked,
    typed: findMaskedValues(input, shown),
  };
}

/**
 * Like `findCallSecrets`, for a call of a tool that does not exist. With no schema to say which arguments are secret,
 * they are logged only if the name was once that of a page's tool which marked none.
 */
export function findUnknownToolSecrets(former: FormerTool | undefined, input: unknown): CallSecrets {
  const { masked, secrets } = maskSecretArguments(input);
  if (former?.isPagesOwn && !former.marksSecrets) return { masked, secrets, typed: [] };
  // The refusal of a malformed step may quote the text that it was to type.
  const typed = maskSecretArguments(
    input,
    undefined,
    (name) => name === 'value' || name === 'answer' || isSecretName(name),
  ).secrets;
  return { masked: undefined, secrets, typed };
}

function findMaskedValues(value: unknown, shown: unknown): string[] {
  if (shown === MASK_TEXT) return maskSecretArguments(value, { writeOnly: true }).secrets;
  if (typeof shown !== 'object' || !shown || shown === value) return [];
  return Object.entries(shown).flatMap(([key, part]) => findMaskedValues(Object(value)[key], part));
}
