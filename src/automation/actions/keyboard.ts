// Sends key presses and text to a tab.
import { StepFailure } from '../../core/automation.js';
import { findKeyDefinition, type KeyChord } from '../../core/keys.js';
import type { AutomationContext } from '../context.js';

/** Characters that no key press produces: control characters, and the parts of accents and emoji. */
const NO_KEY = /[\p{Cc}\p{Cf}\p{M}\p{Cs}\u{10000}-\u{10ffff}]/u;

/** Whether the keys copy, cut or paste. */
export function usesClipboard({ held, key: { code = '' } }: KeyChord): boolean {
  const has = (...names: string[]): boolean => held.some(({ key = '' }) => names.includes(key));
  if (/^(Insert|Numpad0)$/.test(code)) return has('Control', 'Shift');
  return (/^Key[CVX]$/.test(code) && has('Control', 'Meta')) || (/^(Delete|NumpadDecimal)$/.test(code) && has('Shift'));
}

/** Fails a step that uses the clipboard (`isUsed`) in a browser where that is the person's own. */
export function assertNoClipboard({ input }: AutomationContext, isUsed: boolean): void {
  if (isUsed && input.sharesClipboard)
    throw new StepFailure("The clipboard is the person's own. Use fill to put text in.");
}

/** Presses and releases a key with its modifiers, in whatever has the focus. */
export async function pressKeyChord(context: AutomationContext, chord: KeyChord): Promise<void> {
  await context.waitForAnswer(() => context.input.press(chord));
}

/**
 * Puts text where the caret is: the last `keys` characters key by key, for pages that listen for those, and the rest
 * at once. A line end is never Enter, which would send a form or a chat's message.
 */
export async function typeText(
  context: AutomationContext,
  text: string,
  keys: number,
  isStillThere: () => boolean,
): Promise<void> {
  const typed = [
    ...(text
      .slice(Math.max(text.length - keys, 0))
      .split(NO_KEY)
      .at(-1) ?? ''),
  ];
  const pasted = text.slice(0, text.length - typed.length);
  if (pasted && !isStillThere()) throw pageLeftFailure();
  if (pasted) await context.waitForAnswer(() => context.input.insertText(pasted));
  await typeKeys(context, typed, isStillThere);
}

/** Types a text key by key. What no key produces, such as an emoji or a line end, is inserted in its turn. */
export async function typeEachCharacter(
  context: AutomationContext,
  text: string,
  isStillThere: () => boolean,
): Promise<void> {
  for (const { segment } of new Intl.Segmenter().segment(text))
    await typeText(context, segment, NO_KEY.test(segment) ? 0 : segment.length, isStillThere);
}

/** Presses a key for each character. Fails once `isStillThere` says that the document has gone. */
export async function typeKeys(
  context: AutomationContext,
  characters: Iterable<string>,
  isStillThere: () => boolean,
): Promise<void> {
  for (const character of characters) {
    if (!isStillThere()) throw pageLeftFailure();
    await pressKeyChord(context, { held: [], key: findKeyDefinition(character) });
  }
}

function pageLeftFailure(): StepFailure {
  return new StepFailure('The page left while the text was typed, so a part of it is missing.');
}
