// Takes known secrets out of text that is logged or printed, also where a page has echoed them in another spelling.
import { isObject } from './json.js';

/** How many secrets one mask holds. The call log has one mask for earlier calls, and one for each call. */
export const MAX_MASKED_SECRETS = 1000;

/** The text that replaces a secret. */
export const MASK_TEXT = '(not logged)';

/**
 * How aggressively a secret is matched. A short secret also occurs in harmless text by chance, where masking it would
 * both garble that text and give the secret away.
 * - `own`: in the text of the call that it was given to.
 * - `later`: in the text of other calls.
 * - `address`: only as the value of a URL parameter, for text that may or may not be a secret.
 */
export type MaskScope = 'own' | 'later' | 'address';

interface EncodedSecret {
  text: string;
  /** What the character before a match has to be. Where this is set, no letter or digit may follow either. */
  before?: RegExp;
}

interface SearchBudget {
  steps: number;
}

/** From this length on, a secret is masked in the middle of a word too. */
const DISTINCT_LENGTH = 6;
/** The shortest secret that is masked as a word, and the shortest prefix of one that is masked before an ellipsis. */
const WORD_LENGTH = 3;
/** A longer secret is masked only in its own call, so that the remembered ones take little memory. */
const MAX_REMEMBERED_LENGTH = 4096;
/**
 * The work that masking one text may take, in compared characters. A page that chooses both a secret and a text can make
 * the search quadratic. Past this, the whole text is masked.
 */
const MAX_SEARCH_STEPS = 50_000_000;
/** What a place at which a secret may begin counts as, and how many characters a native search passes in one step. */
const STEPS_PER_CANDIDATE = 50;
const CHARACTERS_PER_STEP = 32;
const WORD_CHARACTER = /[\p{L}\p{N}]/u;
const HTML_ESCAPES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;', "'": '&#039;' };

/** A set of known secrets, which it replaces with `MASK_TEXT` in text and JSON values, in any common encoding. */
export class SecretMask {
  readonly #secrets = new Map<string, EncodedSecret[]>();
  readonly #inherited: SecretMask[];
  #hasTooMany = false;

  /** Also masks what the `inherited` masks do. */
  constructor(...inherited: (SecretMask | undefined)[]) {
    this.#inherited = inherited.filter((mask) => mask !== undefined);
  }

  add(secrets: Iterable<string>, scope: MaskScope = 'own'): this {
    for (const secret of secrets) {
      const key = `${scope} ${secret}`;
      if (!secret.trim() || this.#secrets.has(key) || (scope !== 'own' && secret.length > MAX_REMEMBERED_LENGTH))
        continue;
      if (this.#secrets.size >= MAX_MASKED_SECRETS) {
        this.#hasTooMany = scope === 'own';
        if (this.#hasTooMany) break;
        this.#secrets.delete(this.#secrets.keys().next().value as string);
      }
      const before = requiredPrefix(secret, scope);
      this.#secrets.set(
        key,
        encodingsOf(secret).map((text) => ({ text, before })),
      );
    }
    return this;
  }

  maskText(text: string): string {
    if (this.#hasTooMany) return text && MASK_TEXT;
    const budget = { steps: MAX_SEARCH_STEPS };
    const matches = this.#matchesIn(text, budget);
    if (budget.steps < 0) return MASK_TEXT;
    let [masked, end] = ['', 0];
    for (const [from, to] of matches.sort(([a], [b]) => a - b)) {
      if (from >= end) masked += text.slice(end, from) + MASK_TEXT;
      end = Math.max(end, to);
    }
    return masked + text.slice(end);
  }

  /** A copy of a JSON value with its strings and numbers masked. */
  maskValue(value: unknown): unknown {
    if (Array.isArray(value)) return value.map((item) => this.maskValue(item));
    if (isObject(value))
      return Object.fromEntries(Object.entries(value).map(([key, part]) => [key, this.maskValue(part)]));
    if (typeof value !== 'string' && typeof value !== 'number') return value;
    // In quotes, since the shortest secrets are masked only as a whole value.
    const masked = this.maskText(`"${value}"`).replace(/^"|"$/g, '');
    return masked === `${value}` ? value : masked;
  }

  #matchesIn(text: string, budget: SearchBudget): [number, number][] {
    const matches = this.#inherited.flatMap((mask) => mask.#matchesIn(text, budget));
    for (const spellings of this.#secrets.values())
      for (const spelling of spellings) for (const match of findMatches(spelling, text, budget)) matches.push(match);
    return matches;
  }
}

function requiredPrefix(secret: string, scope: MaskScope): RegExp | undefined {
  if (scope === 'address') return /=/;
  // Every login page has the word "password" in it.
  if (secret.length >= DISTINCT_LENGTH && (scope === 'own' || !/^(password|secret)$/i.test(secret))) return undefined;
  if (scope === 'later') return /=/;
  return secret.length >= WORD_LENGTH ? /^[^\p{L}\p{N}]?$/u : /[="]/;
}

/** The secret as it is, and as it is encoded in JSON, in JSON within JSON, in a URL, in a form's body and in HTML. */
function encodingsOf(given: string): string[] {
  const secret = given.toWellFormed();
  const inJson = (text: string): string => JSON.stringify(text).slice(1, -1);
  const inAscii = inJson(secret).replace(/[^ -~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
  const inForm = `${new URLSearchParams([['', secret]])}`.slice(1);
  const inHtml = secret.replace(/[&<>"']/g, (sign) => HTML_ESCAPES[sign] as string);
  const inUrl = encodeURIComponent(secret);
  const encoded = [inUrl, inUrl.replaceAll("'", '%27'), encodeURI(secret), inForm, inHtml, inAscii];
  return [...new Set([given, inJson(given), inJson(inJson(given)), ...encoded])];
}

/**
 * Yields the ranges at which the secret occurs. A prefix of it counts too, where a message is cut off by an ellipsis.
 */
function* findMatches(
  { text: secret, before }: EncodedSecret,
  text: string,
  budget: SearchBudget,
): Generator<[number, number]> {
  budget.steps -= text.length / CHARACTERS_PER_STEP;
  if (budget.steps < 0) return;
  const start = secret.slice(0, WORD_LENGTH);
  for (let from = text.indexOf(start); from >= 0; from = text.indexOf(start, from + 1)) {
    let to = from + start.length;
    while (to - from < secret.length && text[to] === secret[to - from]) to++;
    budget.steps -= STEPS_PER_CANDIDATE + to - from;
    if (budget.steps < 0) return;
    const isWhole = to - from === secret.length || text[to] === '…';
    const standsAlone = !before || (before.test(text[from - 1] ?? '') && !WORD_CHARACTER.test(text[to] ?? ''));
    const isJsonKey = /[{,]"$/.test(text.slice(Math.max(0, from - 2), from)) && text.startsWith('":', to);
    if (isWhole && standsAlone && !isJsonKey) yield [from, to];
  }
}
