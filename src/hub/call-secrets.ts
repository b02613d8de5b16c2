// What of one call has to stay out of the log.

import { isSecretName } from '../schema/secret-names.js';
import { type MaskedInput, maskSecretArguments } from '../schema/secrets.js';
import { MASK_TEXT } from '../util/secret-mask.js';
import type { FormerTool, RegisteredTool } from './page-registry.js';

export interface CallSecrets extends MaskedInput {
  /** The text that the call types, until its field has turned out to be no password's. */
  typed: string[];
}

export function findCallSecrets({ tool, ownCall }: RegisteredTool, input: unknown): CallSecrets {
  const shown = ownCall?.shown('log') ?? input;
  const found = maskSecretArguments(input, tool.inputSchema);
  if (shown === input) return { ...found, typed: [] };
  return {
    ...found,
    masked: maskSecretArguments(shown, tool.inputSchema).masked,
    typed: findMaskedValues(input, shown),
  };
}

/** With no tool to say which arguments are secret, they are logged only for one that is known to have marked none. */
export function findUnknownToolSecrets(former: FormerTool | undefined, input: unknown): CallSecrets {
  const { masked, secrets } = maskSecretArguments(input);
  if (former?.isPagesOwn && !former.marksSecrets) return { masked, secrets, typed: [] };
  // The refusal of a malformed step may quote the text that it was to type.
  const typed = maskSecretArguments(input, undefined, (name) => name === 'value' || isSecretName(name)).secrets;
  return { masked: undefined, secrets, typed };
}

function findMaskedValues(value: unknown, shown: unknown): string[] {
  if (shown === MASK_TEXT) return maskSecretArguments(value, { writeOnly: true }).secrets;
  if (typeof shown !== 'object' || !shown || shown === value) return [];
  return Object.entries(shown).flatMap(([key, part]) => findMaskedValues(Object(value)[key], part));
}
