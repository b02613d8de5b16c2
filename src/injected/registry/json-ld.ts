import { completedOutcome } from '../../core/outcome.js';
import { attempt } from '../../util/ignore.js';

/**
 * Reads the document's JSON-LD, which is the result of a form tool that navigated here. Invalid blocks are skipped.
 * Returns undefined if there is none, or if it exceeds the size limit of a result.
 */
export async function readJsonLd(): Promise<unknown[] | undefined> {
  if (document.readyState === 'loading')
    await new Promise((parsed) => document.addEventListener('readystatechange', parsed, { once: true }));
  const blocks = [...document.querySelectorAll('script[type="application/ld+json" i]')];
  const data = blocks
    .map(({ textContent }) => attempt(() => JSON.parse(textContent ?? '', keepDigits)))
    .filter(Boolean);
  return data.length ? attempt(() => completedOutcome(data).output as unknown[]) : undefined;
}

/**
 * A JSON reviver that keeps an integer as a string if parsing would round it, as with a long id. Older browsers pass no
 * `source`.
 */
function keepDigits(_: string, value: unknown, { source = '' } = {}): unknown {
  return /^-?\d{16,}$/.test(source) && `${value}` !== source ? source : value;
}
