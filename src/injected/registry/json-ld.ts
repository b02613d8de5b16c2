import { completedOutcome } from '../../core/outcome.js';
import { attempt } from '../../util/ignore.js';

/**
 * The document's JSON-LD, which is the answer of a form that led here. A block that is not JSON is passed over, and
 * all of them where they are more than a result may be.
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

/** A whole number that parsing would round, such as a long id, becomes text. Older browsers give no `source`. */
function keepDigits(_: string, value: unknown, { source = '' } = {}): unknown {
  return /^-?\d{16,}$/.test(source) && `${value}` !== source ? source : value;
}
