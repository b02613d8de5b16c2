// Tells a value that a page has only formatted from one that it has changed.

/** What input masks put between the parts of a value, and into its empty places. */
const SEPARATORS = /[\s()/.:_+-]/g;
/** A number with a sign, and with a currency or a unit before or after it. */
const AMOUNT = /^([-−]?)(?:\p{Sc}|[a-z]{3})?([-−]?)([\d.,']*\d)(?:\p{Sc}|%|\p{L}{1,3})?$/u;
/** The ways to write a number: its groups of digits, and its decimals. */
const NOTATIONS = [/^(\d*|\d{1,3}(?:[,']\d{2,3})*[,']\d{3})(?:\.(\d+))?$/, /^(\d*|\d{1,3}(?:\.\d{3})+)(?:,(\d+))?$/];
/** A longer text is no number, date or masked value. */
const MAX_FORMATTED_LENGTH = 100;

/** Whether `shown` is `given` in another case, with other spacing, through an input mask, or as a formatted number or date. */
export function isSameValue(given: string, shown: string): boolean {
  const [wanted, now] = [squeeze(given), squeeze(shown)];
  if (wanted === now) return true;
  if (Math.max(wanted.length, now.length) > MAX_FORMATTED_LENGTH) return false;
  const [[amount], readings] = [amountsOf(wanted), amountsOf(now)];
  // A zero that leads a postcode or an id is a part of it, and so is a unit that was given.
  if (amount && readings.length)
    return readings.includes(amount) && !/^0\d/.test(wanted) && now.includes(/\p{L}+/u.exec(wanted)?.[0] ?? '');
  if (isSameDate(wanted, now)) return true;
  const bare = wanted.replace(SEPARATORS, '');
  // Among letters, a dot or a hyphen that was given has a meaning, as in an e-mail address.
  return bare !== '' && bare === now.replace(SEPARATORS, '') && (!/\p{L}/u.test(wanted) || isSubsequence(wanted, now));
}

/** Whether a field shows nothing, or only the empty places of an input mask. */
export function isBlank(shown: string): boolean {
  return !shown.replace(SEPARATORS, '');
}

/** A text without its white space, in lower case. */
export function squeeze(text: string): string {
  return text.replace(/\s+/g, '').toLowerCase();
}

/** The numbers that a text may mean, as digits, since a long one would be rounded. */
function amountsOf(text: string): string[] {
  const [, outerSign, innerSign, digits] = AMOUNT.exec(text) ?? [];
  return NOTATIONS.flatMap((notation) => {
    const [, whole, decimals = ''] = (digits && notation.exec(digits)) || [];
    if (whole === undefined) return [];
    return `${outerSign || innerSign ? '-' : ''}${whole.replace(/\D/g, '').replace(/^0+/, '')}.${decimals.replace(/0+$/, '')}`;
  });
}

/** Whether `shown` is the ISO date `given` in a local order. With a day of 12 or less, only a dotted date says which order. */
function isSameDate(given: string, shown: string): boolean {
  const [year, month = 0, day = 0] = /^(\d{4})-(\d\d)-(\d\d)$/.exec(given)?.slice(1).map(Number) ?? [];
  const parts = /^(\d\d?)[./-](\d\d?)[./-](\d{4})$/.exec(shown)?.slice(1).map(Number).join();
  if (year === undefined || !parts) return false;
  const isDayFirst = parts === [day, month, year].join();
  if (shown.includes('.') && isDayFirst) return true;
  return (day > 12 || day === month) && (isDayFirst || parts === [month, day, year].join());
}

function isSubsequence(part: string, whole: string): boolean {
  let found = 0;
  for (let index = 0; index < whole.length; index++) if (whole[index] === part[found]) found++;
  return found === part.length;
}
