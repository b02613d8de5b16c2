// The one place that decides which sites and schemes an agent may reach. The hub checks an address before it opens a
// page, and `Progress` carries the same policy down to the drivers and to custom tools.

import { isLoopbackOrigin, webOriginOf } from '../util/origin.js';
import { truncate } from '../util/text.js';
import { PagewireError } from './errors.js';

/** The sites and schemes that an agent may reach. An empty policy allows every http and https address. */
export interface UrlPolicy {
  /** The patterns of --allow-site. With none, every site is allowed. */
  allowSites?: readonly RegExp[];
  /** The schemes of --allow-scheme, without their colons. They are allowed besides http and https. */
  allowSchemes?: readonly string[];
  /** Where requests may be read, scripts run and mocks set: on this machine's own sites, or on all. By default nowhere. */
  debugSites?: 'local' | 'all';
  /** Each says whether an origin is one of pagewire's own servers. A server adds itself once it knows its port. */
  ownServers?: { hasOrigin(origin: string): boolean }[];
  /** A further restriction by the page's source. See `narrowSites`. */
  sourceRule?: { allows(url: string): boolean; name: string };
}

/** A document that has no address of its own, and has the origin of whatever created it. */
const BLANK_URL = /^(about:(blank|srcdoc)([?#]|$)|:?$)/;

/** Whether the address is empty, `about:blank` or `about:srcdoc`. */
export function isBlankUrl(url: string): boolean {
  return BLANK_URL.test(url);
}

/** Whether the site rules allow this address. Its scheme is checked separately. */
export function allowsSite({ allowSites, sourceRule }: UrlPolicy, url: string): boolean {
  return (sourceRule?.allows(url) ?? true) && (!allowSites?.length || allowSites.some((pattern) => pattern.test(url)));
}

/** Whether an agent may read the requests of a document at this address, run scripts in it, and mock its requests. */
export function allowsDebugging(policy: UrlPolicy, url: string): boolean {
  return findDebuggingBlock(policy, url) === undefined;
}

/** The `denied` error that says why `allowsDebugging` is false for an address, or undefined if it is true. */
export function debuggingDenial(policy: UrlPolicy, url: string): PagewireError | undefined {
  const block = findDebuggingBlock(policy, url);
  if (!block) return undefined;
  const origin = webOriginOf(url);
  if (block === 'site') return urlNotAllowedError(url, policy);
  const reasons = {
    scheme: 'work only in a page from an http or https server, whatever the flags',
    'own-server': `never work in pagewire's own pages, which ${origin} serves`,
    level: policy.debugSites
      ? `work by default only on this machine's own sites. For ${origin}, the user can allow them with --page-access debug`
      : 'are off. The user can allow them with --page-access debug',
  };
  return new PagewireError('denied', `Scripts, mocks and the list of requests ${reasons[block]}.`);
}

/**
 * No flag opens the first two. A script in a file could read other files, and one in the browser's own pages its
 * passwords. One in any page of pagewire's server could read the inspector's token, and approve calls with it.
 */
function findDebuggingBlock(policy: UrlPolicy, url: string): 'scheme' | 'own-server' | 'site' | 'level' | undefined {
  const origin = webOriginOf(url);
  if (!origin) return 'scheme';
  if (policy.ownServers?.some((server) => server.hasOrigin(origin))) return 'own-server';
  if (!allowsSite(policy, url)) return 'site';
  return policy.debugSites === 'all' || (policy.debugSites && isLoopbackOrigin(origin)) ? undefined : 'level';
}

/** Whether any site is ruled out. If none is, navigations need not be intercepted. */
export function restrictsSites({ allowSites, sourceRule }: UrlPolicy): boolean {
  return Boolean(allowSites?.length || sourceRule);
}

/** A copy of the policy that also requires `allows`, such as the sites shared in the extension. Messages cite `name`. */
export function narrowSites(policy: UrlPolicy, allows: (url: string) => boolean, name: string): UrlPolicy {
  return { ...policy, sourceRule: { allows: (url) => allows(url) && (policy.sourceRule?.allows(url) ?? true), name } };
}

/** What messages cite as the source of the site rules, such as "--allow-site". */
export function siteRulesName({ sourceRule }: UrlPolicy): string {
  return sourceRule?.name ?? '--allow-site';
}

/** The `denied` error for a site that the rules exclude. `subject` begins the sentence, and is usually the address. */
export function siteNotAllowedError(subject: string, policy: UrlPolicy = {}): PagewireError {
  const rules = siteRulesName(policy);
  return new PagewireError('denied', `${subject} is not among the sites that the user allowed with ${rules}.`);
}

/** `siteNotAllowedError` for an address that came from a page, without the query and fragment, which may hold secrets. */
export function urlNotAllowedError(url: string, policy: UrlPolicy): PagewireError {
  return siteNotAllowedError(truncate(url.replace(/[?#].*/s, ''), 200), policy);
}

/** Throws `denied` unless an agent may open, or navigate to, an address with this scheme. */
export function assertSchemeAllowed(policy: UrlPolicy, url: URL): void {
  const scheme = url.protocol.slice(0, -1);
  if (allowsScheme(policy, scheme)) return;
  const fix = `The user can allow this one with --allow-scheme ${scheme}.`;
  throw new PagewireError('denied', `Only http and https URLs may be opened. ${fix}`);
}

/**
 * Throws `denied` unless page access may read or act on the page at its current address. The browser's own pages hold
 * its settings and passwords. A file is allowed in a tab that pagewire opened, since it is there only because the user
 * named it or a file that links to it. A folder listing is not, since it leads to every file on the machine.
 */
export function assertSchemeAccessible(policy: UrlPolicy, page: { id: number; url: string; owned?: boolean }): void {
  const { id, url, owned } = page;
  if (/^(about:blank|blob:)/.test(url) || !URL.canParse(url)) return;
  const { protocol, pathname } = new URL(url);
  const scheme = protocol.slice(0, -1);
  if (allowsScheme(policy, scheme) || (owned && scheme === 'file' && !pathname.endsWith('/'))) return;
  const fix = `The user can allow that with --allow-scheme ${scheme}.`;
  throw new PagewireError('denied', `Page ${id} is at a ${protocol} address, which page access leaves alone. ${fix}`);
}

/** The error if a custom tool may not go to or work at this address, by its scheme or its site. Otherwise undefined. */
export function customToolUrlDenial(policy: UrlPolicy, url: string): PagewireError | undefined {
  if (isBlankUrl(url)) return undefined;
  const address = url.replace(/^blob:(?=[\w-]+:)/, '');
  const [scheme = ''] = address.split(':', 1);
  if (allowsScheme(policy, scheme))
    return allowsSite(policy, address) ? undefined : urlNotAllowedError(address, policy);
  const fix = `The user can allow that with --allow-scheme ${truncate(scheme, 50)}.`;
  return new PagewireError('denied', `A custom tool may not use a ${truncate(scheme, 50)}: address. ${fix}`);
}

function allowsScheme({ allowSchemes = [] }: UrlPolicy, scheme: string): boolean {
  return ['http', 'https', ...allowSchemes].includes(scheme);
}
