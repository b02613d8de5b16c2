// A target that goes by what a person sees, and so outlasts its document: `button "Remove" in "Sencha"`.

/** Of a step's target, and of a query. */
export const MAX_TARGET_LENGTH = 1000;

export interface NamedTarget {
  role?: string;
  name: string;
  /** Texts of the row, card or dialog that it has to be in, in their order there. */
  in?: string[];
  /** One such text, which counts only where several have the name. */
  near?: string;
  /** Which of its namesakes it is, from 1, and how many there have to be. */
  place?: [number, number];
}

const QUOTED = String.raw`"(?:[^"\\\p{Cc}]|\\["\\/bfnrt]|\\u[\da-fA-F]{4})*"`;
const SURROUNDINGS = ` in (${QUOTED}(?: and ${QUOTED})*)| near (${QUOTED})`;
const STRICT_TARGET = new RegExp(`^(?:([a-z-]+) )?(${QUOTED})(?:${SURROUNDINGS})?(?: (\\d+) of (\\d+))?$`, 'u');
/** As people write it, with no regard for the quotes in a name. */
const LOOSE_TARGET = /^(?:([a-z-]+) )?"(.+)"$/s;

/** Text of any other form is a name as it stands. */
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

/** Whatever its texts hold, they are read back as texts. */
export function formatTarget({ role, name, in: within, near, place }: NamedTarget): string {
  const quote = (text: string): string =>
    JSON.stringify(text).replace(/\p{Cc}/gu, (control) => `\\u${control.charCodeAt(0).toString(16).padStart(4, '0')}`);
  const surroundings = within ? `in ${within.map(quote).join(' and ')}` : near !== undefined && `near ${quote(near)}`;
  return [role, quote(name), surroundings, place?.join(' of ')].filter(Boolean).join(' ');
}

/** The same target with other texts in it. It is taken apart first, so no text can add a role or be a reference. */
export function mapTargetTexts(typed: string, change: (text: string) => string): string {
  const target = parseTarget(typed.trim());
  for (const part of ['name', 'near'] as const) target[part] &&= change(target[part]);
  target.in &&= target.in.map((text) => text && change(text));
  return formatTarget(target);
}

/** The texts of its `in` or its `near`. */
export function surroundingTextsOf({ in: within, near }: NamedTarget): string[] {
  return within ?? (near === undefined ? [] : [near]);
}
