import { attempt } from './dialects.js';

/** The document's JSON-LD, which is the answer of a form that led here. A block that is not JSON is passed over. */
export function linkedData(): unknown[] {
  const blocks = [...document.querySelectorAll('script[type="application/ld+json" i]')];
  return blocks.map(({ textContent }) => attempt(() => JSON.parse(textContent ?? ''))).filter(Boolean);
}
