import { PagewireError } from '../core/errors.js';
import { MAX_NAME_LENGTH } from '../core/tool.js';
import { expandBarePort, HIGHEST_PORT } from '../util/bare-port.js';
import { truncate } from '../util/text.js';

const URL_PATTERN = /^(?:([a-z*][a-z\d+.-]*):\/\/)?(\[[^\]/]*\]|[^/:@\s?#]*)(?::([\d*]+))?(\/[^#]*)?(?:#.*)?$/i;
const SCHEME_OF_PORT: Record<string, string> = { 80: 'http', 443: 'https' };

/** Straight and typographic quotes. An apostrophe inside a name does not count. */
const QUOTES = /^['‘’]|['‘’]$|["`“”„]/;
const QUOTES_ERROR = 'it has quotes in it, which only a shell takes away. Leave them out';

/**
 * Compiles a pattern of --allow-tool or --deny-tool. It matches whole names, in any case, and `*` stands for any text.
 * A site's own registry can give a tool any name, so only likely typing mistakes are refused. A tool that really has
 * such a name is matched by `*` or by its listed name.
 */
export function compileNamePattern(typed: string): RegExp {
  const text = typed.trim();
  const fault = findNamePatternError(text);
  if (fault)
    throw new PagewireError('invalid_input', `The pattern ${truncate(text, 100)} can match no listed name: ${fault}.`);
  return new RegExp(`^${wildcardsToRegExp(text, '[^]')}$`, 'i');
}

function findNamePatternError(text: string): string | undefined {
  if (QUOTES.test(text)) return QUOTES_ERROR;
  const [divider] = /[\s,;|]/.exec(text) ?? [];
  if (divider) {
    const fix = `Give each pattern by itself, or for one tool that its page names so, write ${truncate(text.replace(/[\s,;|]+/g, '*'), 100)}`;
    return `it has ${divider.trim() ? `"${divider}"` : 'a space'} in it. ${fix}`;
  }
  // Joiners are part of some scripts' spelling.
  if (/(?![\u200c\u200d])[\p{Cc}\p{Cf}]/u.test(text)) return 'it has an invisible character in it. Type it anew';
  if (text.replaceAll('*', '').length > MAX_NAME_LENGTH)
    return `none is over ${MAX_NAME_LENGTH} characters. Shorten it`;
  return undefined;
}

/**
 * Compiles a pattern `[scheme://]host[:port][/path]` that matches whole URLs. A part that is left out matches anything.
 * `*` never reaches beyond its own part, so no path or user name can pass for a host.
 */
export function compileUrlPattern(typed: string): RegExp {
  const [, scheme, host = '', port, path = '/'] = URL_PATTERN.exec(expandBarePort(typed.trim())) ?? [];
  // The URL parser gives names and paths the spelling that the browser reports.
  const sample = `http://${host || 'file'}${path}`;
  if (!(host || scheme?.toLowerCase() === 'file') || !URL.canParse(sample)) {
    const examples = 'example.com, *.example.com or https://example.com/shop/*';
    throw new PagewireError('invalid_input', `"${typed}" is not a URL pattern. Write one such as ${examples}.`);
  }
  const { hostname, pathname, search } = new URL(sample);
  const fault = findSitePatternError(host, decodeURIComponent(hostname), port);
  if (fault) throw new PagewireError('invalid_input', `The pattern ${typed.trim()} can match no address: ${fault}.`);
  const impliedScheme = SCHEME_OF_PORT[port ?? ''];
  const isDefaultPort = impliedScheme && impliedScheme === (scheme?.toLowerCase() ?? impliedScheme);

  const schemePart = wildcardsToRegExp(isDefaultPort ? impliedScheme : (scheme?.toLowerCase() ?? '*'), '[a-z]');
  const hostPart = host && hostSource(decodeURIComponent(hostname));
  const portPart = isDefaultPort
    ? ''
    : /^\**$/.test(port ?? '')
      ? '(?::\\d+)?'
      : `:${wildcardsToRegExp(port ?? '', '\\d')}`;
  const rest = pathname.replace(/\/$/, search ? '/' : '') + search;
  const pathPart = rest ? `${wildcardsToRegExp(rest, '[^#]')}${rest.endsWith('*') ? '' : '/?(?:[?#&]|$)'}` : '/';
  return new RegExp(`^${schemePart}://(?:[^/@]*@)?${hostPart}${portPart}${pathPart}`);
}

function findSitePatternError(typedHost: string, hostname: string, port = ''): string | undefined {
  if (QUOTES.test(typedHost)) return QUOTES_ERROR;
  const [invalidCharacter] = hostname.startsWith('[') ? [] : (/[^\w.*-]/.exec(hostname) ?? []);
  if (invalidCharacter) return `no host has "${invalidCharacter}" in it. Give each site by itself, with * for any text`;
  if (/^\.|\.\./.test(hostname)) return 'a part of its host is empty. For subdomains, write *.example.com';
  // Such a label is converted to Punycode as a whole, so its `*` would stand among other letters than those typed.
  if (typedHost.split('.').some((label) => label.includes('*') && /[^ -~]/.test(label)))
    return "a * can't share a part of the host with letters outside ASCII. Write that part out, or make it *";
  if (/^0\d/.test(port) || Number(port) > HIGHEST_PORT)
    return `a port is a number up to ${HIGHEST_PORT}, with no 0 before it`;
  return undefined;
}

function hostSource(hostname: string): string {
  if (/^\*+$/.test(hostname)) return '[^/@]*?';
  if (hostname.startsWith('*.')) return `(?:[^/@:]*\\.)?${wildcardsToRegExp(hostname.slice(2), '[^/@:]')}`;
  return wildcardsToRegExp(hostname, '[^/@:]');
}

/** Compiles a pattern that matches whole texts, in which `*` stands for any text. */
export function compileWildcards(pattern: string): RegExp {
  return new RegExp(`^${wildcardsToRegExp(pattern, '[^]')}$`);
}

let lastGroup = 0;

/** Each piece between two stars matches atomically, at its first occurrence, so a long URL can't cause backtracking. */
function wildcardsToRegExp(text: string, anyCharacter: string): string {
  const [first = '', ...pieces] = text.split(/\*+/).map((piece) => piece.replace(/[\\^$.+?()[\]{}|]/g, '\\$&'));
  const last = pieces.pop();
  if (last === undefined) return first;
  const middle = pieces.map((piece) => {
    const group = `piece${++lastGroup}`;
    return `(?=(?<${group}>${anyCharacter}*?${piece}))\\k<${group}>`;
  });
  return `${first}${middle.join('')}${anyCharacter}*${last}`;
}
