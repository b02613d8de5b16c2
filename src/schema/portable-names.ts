const PORTABLE_NAME = /^[a-zA-Z0-9_-]{1,64}$/;
/** Clients put a prefix before a name, and some allow 60 characters in all. */
export const SAFE_NAME_LENGTH = 48;

export function isPortableName(name: string): boolean {
  return PORTABLE_NAME.test(name);
}

/** Where names get their number once the low ones are taken. Trying each in turn would take quadratic time. */
export interface SuffixCounter {
  last: number;
}

const LOW_NUMBERS = 50;

export function createSuffixCounter(): SuffixCounter {
  return { last: LOW_NUMBERS };
}

/** The one naming rule: the name itself if every provider takes it and it is free, else the nearest that is. */
export function choosePortableName(
  name: string,
  isFree: (candidate: string) => boolean,
  suffixCounter?: SuffixCounter,
): string {
  return isPortableName(name) && isFree(name) ? name : derivePortableName(name, isFree, suffixCounter);
}

/** The nearest name that is free, that every provider takes, and that is short enough for every client. */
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
