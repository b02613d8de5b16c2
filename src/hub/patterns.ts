import { PagewireError } from '../core/errors.js';

const URL_PATTERN = /^(?:([a-z*][a-z\d+.-]*):\/\/)?(\[[^\]/]*\]|[^/:@\s?#]*)(?::([\d*]+))?(\/[^#]*)?(?:#.*)?$/i;
const SCHEME_OF_PORT: Record<string, string> = { 80: 'http', 443: 'https' };

/** Matches whole names, in any case. `*` stands for any text. */
export function namePattern(typed: string): RegExp {
  return new RegExp(`^${wildcards(typed.trim(), '[^]')}$`, 'i');
}

/**
 * Matches whole URLs against `[scheme://]host[:port][/path]`. A part that is left out matches anything, and
 * `*` never reaches beyond its own part, so no path or user name can pass for a host.
 */
export function urlPattern(typed: string): RegExp {
  const [, scheme, host = '', port, path = '/'] = URL_PATTERN.exec(typed.trim()) ?? [];
  // The URL parser gives names and paths the spelling that the browser reports.
  const sample = `http://${host || 'file'}${path}`;
  if (!(host || scheme?.toLowerCase() === 'file') || !URL.canParse(sample)) {
    const examples = 'example.com, *.example.com or https://example.com/shop/*';
    throw new PagewireError('invalid_input', `"${typed}" is not a URL pattern. Write one such as ${examples}.`);
  }
  const { hostname, pathname, search } = new URL(sample);
  const impliedScheme = SCHEME_OF_PORT[port ?? ''];
  const isDefaultPort = impliedScheme && impliedScheme === (scheme?.toLowerCase() ?? impliedScheme);

  const schemePart = wildcards(isDefaultPort ? impliedScheme : (scheme?.toLowerCase() ?? '*'), '[a-z]');
  const hostPart = host && hostSource(decodeURIComponent(hostname));
  const portPart = isDefaultPort ? '' : /^\**$/.test(port ?? '') ? '(?::\\d+)?' : `:${wildcards(port ?? '', '\\d')}`;
  const rest = pathname.replace(/\/$/, search ? '/' : '') + search;
  const pathPart = rest ? `${wildcards(rest, '[^#]')}${rest.endsWith('*') ? '' : '/?(?:[?#&]|$)'}` : '/';
  return new RegExp(`^${schemePart}://(?:[^/@]*@)?${hostPart}${portPart}${pathPart}`);
}

function hostSource(hostname: string): string {
  if (/^\*+$/.test(hostname)) return '[^/@]*?';
  if (hostname.startsWith('*.')) return `(?:[^/@:]*\\.)?${wildcards(hostname.slice(2), '[^/@:]')}`;
  return wildcards(hostname, '[^/@:]');
}

let lastGroup = 0;

/** Each piece between two stars is taken at its first place and never tried again, so a page's long URL can't stall us. */
function wildcards(text: string, anyCharacter: string): string {
  const [first = '', ...pieces] = text.split(/\*+/).map((piece) => piece.replace(/[\\^$.+?()[\]{}|]/g, '\\$&'));
  const last = pieces.pop();
  if (last === undefined) return first;
  const middle = pieces.map((piece) => {
    const group = `piece${++lastGroup}`;
    return `(?=(?<${group}>${anyCharacter}*?${piece}))\\k<${group}>`;
  });
  return `${first}${middle.join('')}${anyCharacter}*${last}`;
}
