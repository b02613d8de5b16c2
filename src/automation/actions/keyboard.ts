// Sends key presses and text to a tab.
import type { Protocol } from 'devtools-protocol';
import { StepFailure } from '../../core/automation.js';
import { findKeyDefinition, type KeyChord, type KeyDefinition, MODIFIER_BITS } from '../../core/keys.js';
import type { AutomationContext } from '../context.js';

/** On macOS the system, and not the page, turns these into edits. */
const META_COMMANDS: Record<string, string> = { a: 'selectAll', z: 'undo', Z: 'redo', c: 'copy', x: 'cut', v: 'paste' };

/** Control characters, and the parts of accents and emoji. */
const NO_KEY = /[\p{Cc}\p{Cf}\p{M}\p{Cs}\u{10000}-\u{10ffff}]/u;

export function usesClipboard({ held, key: { code = '' } }: KeyChord): boolean {
  const has = (...names: string[]): boolean => held.some(({ key = '' }) => names.includes(key));
  if (/^(Insert|Numpad0)$/.test(code)) return has('Control', 'Shift');
  return (/^Key[CVX]$/.test(code) && has('Control', 'Meta')) || (/^(Delete|NumpadDecimal)$/.test(code) && has('Shift'));
}

export function assertNoClipboard({ tab }: AutomationContext, isUsed: boolean): void {
  if (isUsed && !tab.isHeadless) throw new StepFailure("The clipboard is the person's own. Use fill to put text in.");
}

export async function pressKeyChord(context: AutomationContext, { held, key, isImplied }: KeyChord): Promise<void> {
  const bitsOf = (keys: KeyDefinition[]): number =>
    keys.reduce((bits, each) => bits | (MODIFIER_BITS[each.key ?? ''] ?? 0), 0);
  const eventOf = (each: KeyDefinition, index: number, isDown: boolean): Protocol.Input.DispatchKeyEventRequest => {
    const modifiers = bitsOf([...held, key].slice(0, index + Number(isDown)));
    const isPrinted = isDown && !(modifiers & ~(MODIFIER_BITS.Shift ?? 0));
    const text = (isPrinted && (each.text ?? ([...(each.key ?? '')].length === 1 && each.key))) || undefined;
    const command = isDown && modifiers & (MODIFIER_BITS.Meta ?? 0) && META_COMMANDS[each.key ?? ''];
    return {
      type: !isDown ? 'keyUp' : text ? 'keyDown' : 'rawKeyDown',
      key: each.key,
      code: each.code,
      windowsVirtualKeyCode: each.keyCode,
      location: each.location,
      modifiers,
      text,
      commands: command ? [command] : undefined,
    };
  };
  const keys = [...held, key];
  const events = [
    ...keys.map((each, index) => eventOf(each, index, true)),
    ...keys.map((each, index) => eventOf(each, index, false)).reverse(),
  ].slice(...(isImplied ? [held.length, held.length + 2] : []));
  // They are handled in order. A key may close its tab, whose answer then never comes.
  await context.waitForAnswer(() =>
    Promise.all(events.map((event) => context.tab.session.sendMayFail('Input.dispatchKeyEvent', event))),
  );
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
  if (pasted) await context.waitForAnswer(() => context.tab.session.send('Input.insertText', { text: pasted }));
  await typeKeys(context, typed, isStillThere);
}

export async function typeKeys(
  context: AutomationContext,
  characters: Iterable<string>,
  isStillThere: () => boolean,
): Promise<void> {
  for (const character of characters) {
    if (!isStillThere()) throw new StepFailure('The page left while the text was typed, so a part of it is missing.');
    await pressKeyChord(context, { held: [], key: findKeyDefinition(character) });
  }
}
