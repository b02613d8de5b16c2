const PORTABLE_NAME = /^[a-zA-Z0-9_-]{1,64}$/;
/** The length of a name that pagewire derives. Clients add a prefix, and some allow 60 characters in all. */
export const SAFE_NAME_LENGTH = 48;

/** Whether every model provider accepts this as a tool's name. */
export function isPortableName(name: string): boolean {
  return PORTABLE_NAME.test(name);
}

/**
 * The last numeric suffix given to a colliding name, past the low ones. Trying each in turn would take quadratic time.
 */
export interface SuffixCounter {
  last: number;
}

const LOW_NUMBERS = 50;

/** Creates the counter to share among all calls of `choosePortableName` for one set of names. */
export function createSuffixCounter(): SuffixCounter {
  return { last: LOW_NUMBERS };
}

/** Returns `name` if every model provider accepts it and it is free, and otherwise the nearest name that is. */
export function choosePortableName(
  name: string,
  isFree: (candidate: string) => boolean,
  suffixCounter?: SuffixCounter,
): string {
  return isPortableName(name) && isFree(name) ? name : derivePortableName(name, isFree, suffixCounter);
}

/** The nearest free name that every provider accepts and that is short enough for every client, such as `a_b_2`. */
export function derivePortableName(
  name: string,
  isFree: (candidate: string) => boolean,
  suffixCounter = createSuffixCounter(),
): string {
  const plain = name.normalize('NFKD').replace(/\p{M}/gu, '');
  const base = plain.replace(/[^a-zA-Z0-9_-]+/g, '_').replace(/^_$/, 'tool');
  for (let count = 1; ; count = count < LOW_NUMBERS ? count + 1 : ++suffixCounter.last) {
    const suffix = count > 1 ? `_${count}` : '';
    const candidate = base.slice(0, SAFE_NAME_LENGTH - suffix.length) + suffix;
    if (candidate && isFree(candidate)) return candidate;
  }
}
