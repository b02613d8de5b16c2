// Turns the arguments of webmcp_mock into a mock, and a mock into words.
import { PagewireError } from '../../core/errors.js';
import type { Mock, MockEffect } from '../../core/mocks.js';
import { compileWildcards } from '../../hub/patterns.js';
import { truncate } from '../../util/text.js';

/** The length of a mock's `url`, in characters. */
export const MAX_MOCK_URL_LENGTH = 2000;
/** The length of a mock's body, in characters. */
export const MAX_MOCK_BODY_LENGTH = 1_000_000;
/** How long a mock may hold a request. */
export const MAX_MOCK_DELAY_MS = 300_000;

/** A response with one of these has no body, and the browser drops one that is given. */
const STATUSES_WITHOUT_BODY = [204, 205, 304];
const SHOWN_URL_LENGTH = 200;

/** The arguments of webmcp_mock that say what happens to a request. */
export interface MockBehavior {
  status?: number;
  body?: string;
  contentType?: string;
  delay?: number;
  fail?: boolean;
}

/** Which requests a mock is for. */
export type MockTarget = Pick<Mock, 'url' | 'method'>;

/** Reads a pattern and a method as they are typed. The pattern may be a path, and may begin with the method. */
export function parseMockTarget(typedUrl: string, typedMethod = ''): MockTarget {
  const [, leadingMethod, typed = ''] = /^(?:([a-z]+) +(?=[/*]|\w+:))?(.*)$/is.exec(typedUrl.trim()) ?? [];
  const method = (typedMethod.trim() || leadingMethod || '*').toUpperCase();
  if (!/^([A-Z-]{1,30}|\*)$/.test(method))
    refuse('method has to be one method, such as POST. Leave it out to match every method');
  if (leadingMethod && leadingMethod.toUpperCase() !== method) refuse('url and method name different methods');
  return { url: parsePattern(typed), method: ['*', 'ANY', 'ALL'].includes(method) ? undefined : method };
}

/** Gives the pattern the spelling in which the browser reports addresses. */
function parsePattern(typed: string): string {
  const example = 'such as */api/orders/*';
  if (typed.length > MAX_MOCK_URL_LENGTH) refuse(`url is over ${MAX_MOCK_URL_LENGTH} characters. Shorten it with *`);
  if (/^\^|\\|\$$|^["'`]|\{.*\}|(^|\/):[a-z]/i.test(typed.replace(/\?.*/s, '')))
    refuse(`url has only one wildcard, * for any text, and no quotes. Write a pattern ${example}`);
  const [, scheme = 'http'] = /^(\w+):\/\//.exec(typed) ?? /^(data|blob):/i.exec(typed) ?? [];
  if (!/^https?$/i.test(scheme))
    refuse(`only http and https requests can be mocked, and not ${truncate(scheme, 20)}: ones`);
  const pattern = typed
    .toWellFormed()
    .replace(/#.*/s, '')
    .replace(/^\.\//, '/')
    .replace(/[^!-~]+/g, encodeURI)
    .replace(/^\w+:\/\/[^/?*]*/, (origin) => origin.toLowerCase())
    .replace(/^(?:(http:\/\/[^/]*):80|(https:\/\/[^/]*):443)(?=\/|$)/, '$1$2');
  if (!pattern) refuse(`url is empty. Write a pattern ${example}`);
  const prefix = /^(\*|\w+\*?:\/\/)/.test(pattern) ? '' : pattern.startsWith('/') ? '*' : '*/';
  return `${prefix}${pattern}`.replace(/\*+/g, '*');
}

/** Throws `invalid_input` for arguments that contradict each other, or that ask for nothing. */
export function createMock(target: MockTarget, behavior: MockBehavior): Mock {
  const { delay = 0 } = behavior;
  if (delay < 0 || delay > MAX_MOCK_DELAY_MS) refuse(`delay has to be from 0 to ${MAX_MOCK_DELAY_MS} milliseconds`);
  const rule = { ...target, effect: parseEffect(behavior), delayMs: delay };
  const pattern = compileWildcards(target.url);
  return {
    ...rule,
    note: `A mock applied to a request: ${describeMock(rule)}.`,
    matchesUrl(url) {
      const bare = url.replace(/\?.*/s, '');
      return [url, bare, bare.replace(/\/$/, '')].some((form) => pattern.test(form));
    },
  };
}

function parseEffect({ status, body, contentType, delay, fail }: MockBehavior): MockEffect {
  const isAnswered = status !== undefined || body !== undefined || Boolean(contentType);
  if (fail && (status || body)) refuse('a request that fails has no response. Give fail, or else status and body');
  if (fail) return { kind: 'failed' };
  if (!isAnswered && !delay) refuse('it says nothing about what happens. Give status, body, delay or fail');
  if (!isAnswered) return { kind: 'delayed' };
  if (status !== undefined && (status < 200 || status > 599))
    refuse('status has to be from 200 to 599. For a network failure, give fail: true');
  if (body && body.length > MAX_MOCK_BODY_LENGTH) refuse(`body is over ${MAX_MOCK_BODY_LENGTH} characters. Shorten it`);
  if (body && STATUSES_WITHOUT_BODY.includes(status ?? 0))
    refuse(`a response with status ${status} has no body. Leave one of the two out`);
  if (contentType && !/^[\w.+-]{1,100}\/[\w.+-]{1,100}(;[ -~]{0,100})?$/.test(contentType))
    refuse('contentType has to be a media type, such as text/csv');
  return { kind: 'answered', status: status ?? 200, body: body ?? '', contentType: contentType || undefined };
}

/** A mock's method, if it has one, and its pattern. */
export function describeMockTarget({ method, url }: MockTarget): string {
  return [method, truncate(url, SHOWN_URL_LENGTH)].filter(Boolean).join(' ');
}

/** A phrase that says which requests a mock is for, and what it does with them. */
export function describeMock(mock: Omit<Mock, 'note' | 'matchesUrl'>): string {
  const { effect, delayMs } = mock;
  const after = delayMs ? ` after ${delayMs} ms` : '';
  const target = describeMockTarget(mock);
  if (effect.kind === 'delayed') return `${target} goes to the server${after}`;
  if (effect.kind === 'failed') return `${target} fails with a network error${after}, without reaching the server`;
  const body = effect.body ? " and the mock's body" : '';
  return `${target} gets status ${effect.status}${body}${after}, without reaching the server`;
}

function refuse(cause: string): never {
  throw new PagewireError('invalid_input', `The mock is refused: ${cause}.`);
}
