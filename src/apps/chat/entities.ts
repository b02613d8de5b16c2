import type { Untyped } from '../../injected/registry/dialects.js';
import { attempt } from '../../util/ignore.js';

const COMMON = new Map(Object.entries({ amp: '&', lt: '<', gt: '>', quot: '"', apos: "'", nbsp: '\u00a0' }));

/** Decodes HTML character references, such as `&euro;` and `&#8364;`. */
export function decodeHtmlEntities(text: string): string {
  return text.replace(/&(?:#(\d{1,7}|x[\da-f]{1,6})|([a-z]\w{1,30}));/gi, (reference, number, name) => {
    const character = name
      ? (COMMON.get(name) ?? decodeNamedEntity(reference))
      : attempt(() => String.fromCodePoint(+`0${number}` || 0xfffd));
    return character?.toWellFormed() ?? reference;
  });
}

/**
 * Lets the browser decode a named reference, which saves a table of 2,000 names. Only that one reference is parsed, and
 * Trusted Types allow `setHTML`.
 */
function decodeNamedEntity(reference: string): string | undefined {
  const container: Untyped = document.createElement('p');
  if (container.setHTML) container.setHTML(reference);
  else attempt(() => container.append(new DOMParser().parseFromString(reference, 'text/html').body.textContent));
  // An unknown name comes back unchanged, or with only a prefix decoded: `&notes;` as `¬es;`.
  return /^.{1,2}$/su.exec(container.textContent)?.[0];
}
