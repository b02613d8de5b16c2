import type { Untyped } from '../../injected/registry/dialects.js';
import { attempt } from '../../util/ignore.js';

const COMMON = new Map(Object.entries({ amp: '&', lt: '<', gt: '>', quot: '"', apos: "'", nbsp: '\u00a0' }));

/** Text with its character references, such as `&euro;` and `&#8364;`, resolved. */
export function decodeHtmlEntities(text: string): string {
  return text.replace(/&(?:#(\d{1,7}|x[\da-f]{1,6})|([a-z]\w{1,30}));/gi, (reference, number, name) => {
    const character = name
      ? (COMMON.get(name) ?? decodeNamedEntity(reference))
      : attempt(() => String.fromCodePoint(+`0${number}` || 0xfffd));
    return character?.toWellFormed() ?? reference;
  });
}

/** The browser knows the two thousand names, and is given nothing but one of them. Trusted Types allow `setHTML`. */
function decodeNamedEntity(reference: string): string | undefined {
  const holder: Untyped = document.createElement('p');
  if (holder.setHTML) holder.setHTML(reference);
  else attempt(() => holder.append(new DOMParser().parseFromString(reference, 'text/html').body.textContent));
  // An unknown name comes back as it is, or with only its beginning read: `&notes;` as `¬es;`.
  return /^.{1,2}$/su.exec(holder.textContent)?.[0];
}
