// The modifier keys that a click's `value` names, such as `Shift+Alt`.
import { attempt } from '../util/ignore.js';
import { StepFailure } from './automation.js';
import { findKeyDefinition, type KeyDefinition, MODIFIER_BITS } from './keys.js';
import type { Step } from './step.js';

/** Whether this kind of step holds the modifier keys that its `value` names. */
export function takesModifiers({ do: kind }: Pick<Step, 'do'>): boolean {
  return kind === 'click' || kind === 'double_click' || kind === 'right_click';
}

/**
 * The keys to hold during a click. A value that names no modifier gives none, since agents put labels there. Throws a
 * `StepFailure` for one that joins a modifier to something else, because a plain click could do harm in its place.
 */
export function parseModifiers(value = ''): KeyDefinition[] {
  if (!value) return [];
  const keys = value.split('+').map((name) => attempt(() => findKeyDefinition(name.trim())));
  const modifiers = keys.filter((each): each is KeyDefinition => Object.hasOwn(MODIFIER_BITS, each?.key ?? ''));
  if (modifiers.length && modifiers.length < keys.length)
    throw new StepFailure('A click can hold only Control, Shift, Alt and Meta. Write them like Control or Shift+Alt.');
  return [...new Map(modifiers.map((each) => [each.key, each])).values()];
}
