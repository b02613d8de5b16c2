// What of one call has to stay out of the log.
import { HIDDEN } from '../core/secret-mask.js';
import { isSecretName } from '../schema/secret-names.js';
import { type MaskedInput, maskInput } from '../schema/secrets.js';
import type { FormerTool, RegisteredTool } from './page-registry.js';

export interface CallSecrets extends MaskedInput {
  /** The text that the call types, until its field has turned out to be no password's. */
  typed: string[];
}

export function secretsOfCall({ tool, ownCall }: RegisteredTool, input: unknown): CallSecrets {
  const shown = ownCall?.shown('log') ?? input;
  const found = maskInput(input, tool.inputSchema);
  if (shown === input) return { ...found, typed: [] };
  return { ...found, masked: maskInput(shown, tool.inputSchema).masked, typed: hiddenParts(input, shown) };
}

/** With no tool to say which arguments are secret, they are logged only for one that is known to have marked none. */
export function secretsOfMiss(former: FormerTool | undefined, input: unknown): CallSecrets {
  const { masked, secrets } = maskInput(input);
  if (former?.isPagesOwn && !former.marksSecrets) return { masked, secrets, typed: [] };
  // The refusal of a malformed step may quote the text that it was to type.
  const typed = maskInput(input, undefined, (name) => name === 'value' || isSecretName(name)).secrets;
  return { masked: undefined, secrets, typed };
}

function hiddenParts(value: unknown, shown: unknown): string[] {
  if (shown === HIDDEN) return maskInput(value, { writeOnly: true }).secrets;
  if (typeof shown !== 'object' || !shown || shown === value) return [];
  return Object.entries(shown).flatMap(([key, part]) => hiddenParts(Object(value)[key], part));
}
