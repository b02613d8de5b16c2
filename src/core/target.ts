// The syntax of the targets that stay valid after a reload: a name as a person sees it (`button "Remove" in "Sencha"`),
// a point (`at 50,60`) and a selector (`css=.row`).
import type { Point } from './actionability.js';

/** The characters of a step's target, and of a query of `webmcp_read_page`. */
export const MAX_TARGET_LENGTH = 1000;

/** The parts of a step's target that goes by an element's accessible name. */
export interface NamedTarget {
  role?: string;
  name: string;
  /** Texts of the row, card or dialog that it has to be in, in their order there. */
  in?: string[];
  /** One such text, which counts only where several elements have the name. */
  near?: string;
  /** `2 of 3`: which of the elements with that name it is, from 1, and how many there have to be. */
  place?: [number, number];
}

const QUOTED = String.raw`"(?:[^"\\\p{Cc}]|\\["\\/bfnrt]|\\u[\da-fA-F]{4})*"`;
const SURROUNDINGS = ` in (${QUOTED}(?: and ${QUOTED})*)| near (${QUOTED})`;
const STRICT_TARGET = new RegExp(`^(?:([a-z-]+) )?(${QUOTED})(?:${SURROUNDINGS})?(?: (\\d+) of (\\d+))?$`, 'u');
/** A target as people write it, who do not escape the quotes in a name. */
const LOOSE_TARGET = /^(?:([a-z-]+) )?"(.+)"$/s;
const COORDINATE = String.raw`(-?\d{1,9}(?:\.\d+)?)`;
const POINT = new RegExp(`^at ${COORDINATE}, ?${COORDINATE}$`);

/** The point of a target such as `at 50,60`, in CSS pixels of the window. Nothing for any other target. */
export function parsePoint(typed: string): Point | undefined {
  const [, x, y] = POINT.exec(typed.trim()) ?? [];
  return x === undefined ? undefined : { x: Number(x), y: Number(y) };
}

/** The CSS selector of a target such as `css=.row`. Nothing for any other target. */
export function parseSelector(typed: string): string | undefined {
  return /^css=(.*)$/s.exec(typed.trim())?.[1];
}

/** Whether a target is a point or a selector. In quotes, the same text is a name. */
export function isPointOrSelector(typed: string): boolean {
  return parsePoint(typed) !== undefined || parseSelector(typed) !== undefined;
}

/** Splits a target such as `button "Remove" in "Sencha"` into its parts. Text of any other form is a name as it stands. */
export function parseTarget(typed: string): NamedTarget {
  const [, role, name, within, near, number, count] = STRICT_TARGET.exec(typed) ?? [];
  if (name === undefined) {
    const [, looseRole, looseName = typed] = LOOSE_TARGET.exec(typed) ?? [];
    return { ...(looseRole && { role: looseRole }), name: looseName };
  }
  return {
    ...(role && { role }),
    name: JSON.parse(name),
    ...(within && { in: within.match(new RegExp(QUOTED, 'gu'))?.map((text) => JSON.parse(text)) }),
    ...(near && { near: JSON.parse(near) }),
    ...(number && { place: [Number(number), Number(count)] }),
  };
}

/** The inverse of `parseTarget`. It quotes each text, so that none is parsed as syntax, whatever it holds. */
export function formatTarget({ role, name, in: within, near, place }: NamedTarget): string {
  const quote = (text: string): string =>
    JSON.stringify(text).replace(/\p{Cc}/gu, (control) => `\\u${control.charCodeAt(0).toString(16).padStart(4, '0')}`);
  const surroundings = within ? `in ${within.map(quote).join(' and ')}` : near !== undefined && `near ${quote(near)}`;
  return [role, quote(name), surroundings, place?.join(' of ')].filter(Boolean).join(' ');
}

/** Applies `change` to each quoted text of a target. The target is parsed first, so no new text can add a role or be a reference. */
export function mapTargetTexts(typed: string, change: (text: string) => string): string {
  const target = parseTarget(typed.trim());
  for (const part of ['name', 'near'] as const) target[part] &&= change(target[part]);
  target.in &&= target.in.map((text) => text && change(text));
  return formatTarget(target);
}

/** The texts that say where a target is: those of its `in`, or that of its `near`. */
export function surroundingTextsOf({ in: within, near }: NamedTarget): string[] {
  return within ?? (near === undefined ? [] : [near]);
}
