// Key names and combinations, as the browser would report those of a US keyboard.
import { _keyDefinitions, type KeyDefinition } from 'puppeteer-core/internal/common/USKeyboardLayout.js';
import { StepFailure } from './automation.js';

export type { KeyDefinition };

/** A key with the modifiers that are held while it is pressed, such as Control+A. */
export interface KeyChord {
  held: KeyDefinition[];
  key: KeyDefinition;
  /** The held keys only show in the key's events, and have none of their own. */
  isImplied?: boolean;
}

/** The modifier keys, each with its bit in the mask that CDP and custom tools use. */
export const MODIFIER_BITS: Record<string, number> = { Alt: 1, Control: 2, Meta: 4, Shift: 8 };
const ALIASES = new Map(
  Object.entries({
    ctrl: 'Control',
    cmd: 'Meta',
    command: 'Meta',
    option: 'Alt',
    controlormeta: globalThis.process?.platform === 'darwin' ? 'Meta' : 'Control',
    esc: 'Escape',
    return: 'Enter',
    del: 'Delete',
    spacebar: 'Space',
    up: 'ArrowUp',
    down: 'ArrowDown',
    left: 'ArrowLeft',
    right: 'ArrowRight',
  }),
);

const { Minus, Slash, Digit8, Equal, NumpadDecimal } = _keyDefinitions;
const KEYS = new Map<string, KeyDefinition>(
  Object.entries({
    ..._keyDefinitions,
    // Puppeteer's table puts these four characters on the number pad, where Shift does not change them.
    '-': Minus,
    '/': Slash,
    '*': { ...Digit8, key: '*' },
    '+': { ...Equal, key: '+' },
    // The table gives this key a NUL character, which would be typed.
    NumpadDecimal: { ...NumpadDecimal, key: 'Delete' },
  }),
);
const NAMES = new Map([...KEYS.keys()].map((name) => [name.toLowerCase(), name]));

const isCharacter = (name: string): boolean => [...name].length === 1;

/** The key for a character, or for a name such as `Enter` or `esc`. Throws a `StepFailure` for an unknown name. */
export function findKeyDefinition(name: string): KeyDefinition {
  const word = name.toLowerCase().replace(/[\s_-]/g, '');
  const key = isCharacter(name)
    ? (KEYS.get(name) ?? { key: name })
    : KEYS.get(ALIASES.get(word) ?? NAMES.get(word) ?? '');
  if (key) return key;
  throw new StepFailure(
    `${JSON.stringify(name.slice(0, 50))} is no key. Write one like Enter, ArrowDown, a or Control+A. Text takes fill.`,
  );
}

/** Parses the value of a `press` step, such as `Control+A`. Throws a `StepFailure` if it is no key with modifiers. */
export function parseKeyChord(typed: string): KeyChord {
  const names = typed.length === 1 ? [typed] : typed.trim().split(/\s*\+\s*(?=\S)/);
  return buildKeyChord(names.slice(0, -1), names.at(-1) ?? '');
}

/** The chord for the names of some modifiers and of a key. With Shift, the key becomes its shifted character. */
export function buildKeyChord(names: string[], last: string): KeyChord {
  const held = names.map(findKeyDefinition);
  if (held.some(({ key = '' }) => !MODIFIER_BITS[key]))
    throw new StepFailure(
      'A step presses one key, with Control, Shift, Alt or Meta if it needs them. Use a step for each.',
    );
  // Control+A is written with a capital letter, but does not mean Shift.
  const key = findKeyDefinition(held.length && /^[A-Z]$/.test(last) ? last.toLowerCase() : last);
  return { held, key: held.some((each) => each.key === 'Shift') ? shifted(key) : key };
}

function shifted(key: KeyDefinition): KeyDefinition {
  const { shiftKey, shiftKeyCode = key.keyCode } = KEYS.get(key.code ?? '') ?? {};
  if (shiftKey) return { ...key, key: shiftKey, keyCode: shiftKeyCode };
  // A letter that the layout does not have, such as é.
  const capital = key.key?.toUpperCase() ?? '';
  return isCharacter(capital) ? { ...key, key: capital } : key;
}
