// Distinguishes the numbers that identify a row's item from counts, prices and times, which change.

/**
 * Which numbers count when rows are compared. Each level includes the earlier ones. A row needs more than `identifiers`
 * only if another row has the same text.
 */
export type NumberDetail = (typeof NUMBER_DETAILS)[number];
/** The levels of `NumberDetail`, from the fewest numbers compared to the most. */
export const NUMBER_DETAILS = ['identifiers', 'counts', 'prices'] as const;

const AMOUNT = String.raw`\d+(?:[.,'\u00a0 ]\d+)*`;
const CURRENCY = String.raw`(?:\p{Sc}|\b(?:USD|EUR|GBP|CHF|JPY|CAD|AUD|SEK|NOK|DKK|PLN|INR|kr)\b)`;
const PRICE = new RegExp(
  String.raw`${CURRENCY} ?${AMOUNT}|${AMOUNT} ?(?:${CURRENCY}|%)|(?<![\d.#])\d[\d,]*[.,]\d\d(?![\d.])`,
  'gu',
);
const RELATIVE_TIME =
  /^now$|\b(?:just now|(?:(?:about|almost|over|less than) )?(?:(?:\d+|an?|a few) ?[a-z]+|moments|seconds) ago)\b/gi;
/** Words after which a number is a count. After any other word it is a part of a name, as in "Room 4". */
const COUNT_WORD =
  /^(x|qty|quantity|count|counter|stock|total|subtotal|amount|price|likes?|votes?|score|points|views|comments|items|cart|basket|unread|left|is|of)$/i;
/** Matches a code such as 3fa9c2, or else a number with the word or `#` before it and the word after it. */
const NUMBER = /\p{L}*\d+\p{L}+\d[\p{L}\d]*|(#|\p{L}+[ -]?)?(\d+(?:[-/.,:]\d+)*)(?: ?(\p{L}+))?/gu;
const ONLY_A_COUNT =
  /^(?:\p{L}+:? )?[(×x]? ?\d{1,2}(?:[.,]\d+)?[)×x]?$|^(?:[Oo]nly )?[\d.,]+(?: \p{Ll}+){1,2}$|^\p{L}+: [\d.,]+$/u;

/**
 * Lower-cases a text and removes its punctuation and the numbers that `detail` excludes. `leadsRow` means that it is
 * the row's first text, where a number of three or more digits is kept as an id.
 */
export function normalizeRowText(text: string, detail: NumberDetail = 'identifiers', leadsRow = false): string {
  const kept = detail === 'prices' || !/\d|ago|now/i.test(text) ? text : withoutPrices(text);
  const isId = leadsRow && /^\d{3,}$/.test(kept);
  const words = detail !== 'identifiers' || isId || !/\d/.test(kept) ? kept : kept.replace(NUMBER, withoutCount);
  return (words.toLowerCase().match(/[\p{L}\p{N}\p{So}]+/gu) ?? []).join(' ');
}

/** Whether a text is no more than a price, a count such as "3 left", or a time such as "5 minutes ago". */
export function isCountOrPrice(text: string): boolean {
  const rest = withoutPrices(text).trim();
  if (rest !== text && /^[^\p{L}\p{N}]*(\p{L}+:|from|each)?[^\p{L}\p{N}]*$/iu.test(rest)) return true;
  return ONLY_A_COUNT.test(text) && normalizeRowText(text) === normalizeRowText(text.replace(/\d/g, '0'));
}

/** Whether a text has a number that is no part of a name, a date or a code. */
export function hasCount(text: string): boolean {
  return normalizeRowText(text) !== normalizeRowText(text, 'counts');
}

function withoutPrices(text: string): string {
  return text.replace(PRICE, ' ').replace(RELATIVE_TIME, ' ');
}

function withoutCount(
  whole: string,
  before: string | undefined,
  number: string | undefined,
  after: string | undefined,
): string {
  if (number === undefined) return whole;
  const word = before?.trim() ?? '';
  const isDate = /\d[-/.]\d+[-/.]\d|\d-\d/.test(number);
  const isJoined = before !== undefined && !before.endsWith(' ');
  if (isDate || (word && !COUNT_WORD.test(word) && (isJoined || !after))) return whole;
  // Drop the plural, because "1 item" becomes "2 items" when the count changes.
  return `${word === 'x' ? '' : word} ${after?.replace(/s$/, '') ?? ''}`;
}
