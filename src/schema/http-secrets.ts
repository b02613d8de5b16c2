// Finds the credentials in a request and its response: cookies, authorization, passwords and tokens.
import type { HttpHeaders } from '../core/request-log.js';
import { attempt } from '../util/ignore.js';
import { MASK_TEXT, SecretMask } from '../util/secret-mask.js';
import { isSecretName } from './secret-names.js';
import { maskSecretArguments, secretsInText } from './secrets.js';

/** The parts of a request and its response that may hold credentials. */
export interface HttpParts {
  url: string;
  headers: readonly (HttpHeaders | undefined)[];
  /** Bodies and messages. */
  texts: readonly string[];
  /** The body of a failed response, in which a field's name may be the key of a sentence about that field. */
  reason?: string;
}

const SESSION_NAME = /^(jwt|sid|\w*sess(ion)?[-_]?(id|key)|_?[cx]srf|(x-)?auth|(x-amz-|x-goog-)?signature)$/i;
/** In an address or a header, these are credentials only where the value is long: `code=US` and `key=name` are none. */
const AMBIGUOUS_NAME = /(^|[-_])(key|code|sig|session|auth|[cx]srf|ticket|nonce)$/i;
const MIN_RANDOM_LENGTH = 16;
const JWT = /(?<![\w-])eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*/g;
const BEARER = /\bBearer ([\w.~+/=-]{16,})/g;
const MULTIPART_FIELD = /; name="([^"\r\n]{1,100})"\r\n\r\n([^\r\n]+)/g;
const XML_ELEMENT = /<([\w:.-]{1,100})>([^<]+)<\/\1>/g;
const HTML_FIELD = /<(?:input|meta)\b[^<>]{1,5000}>/gi;
const GRAPHQL_ARGUMENT = /[(,{]\s{0,50}(\w{1,100}):\s?\\"([^"\\]+)/g;
/** What a page sends where it has no token, which is the bug that an agent may be looking for. */
const NO_VALUE = /^(undefined|null|true|false|\[object Object\])?$/;
/** A word or a sentence, as in `{"password": "is too short"}`. */
const PROSE = /^(\p{L}[\p{Ll}_]{0,19}|\S+ \S.*)$/su;

const isCredentialName = (name: string): boolean => isSecretName(name) || SESSION_NAME.test(name);

function isCredential(name: string, value: string): boolean {
  return isCredentialName(name) || (AMBIGUOUS_NAME.test(name) && value.length >= MIN_RANDOM_LENGTH);
}

/** A mask for the credentials of one request, wherever in it or in its response they occur, and for those that are `known`. */
export function createHttpMask({ url, headers, texts, reason = '' }: HttpParts, known?: SecretMask): SecretMask {
  const entries = headers.flatMap((each) => Object.entries(each ?? {}));
  const named = [
    ...[url, ...entries.map(([name, value]) => (/cookie$/i.test(name) ? '' : value))].flatMap(secretsInAddress),
    ...texts.flatMap(secretsInBody),
    ...secretsInBody(reason).filter((secret) => !PROSE.test(secret)),
  ];
  // `maskHeader` removes all of these in their place. A short one, such as that of `theme=dark`, is a common word too.
  const inHeaders = entries.flatMap(([name, value]) => splitHeader(name, value).secrets);
  return new SecretMask(known)
    .add(named.filter((secret) => !NO_VALUE.test(secret)))
    .add(inHeaders.filter((secret) => secret.length >= MIN_RANDOM_LENGTH / 2));
}

/** A header's value without its own credentials. The names and attributes of cookies stay, as does an authorization's scheme. */
export function maskHeader(name: string, value: string): string {
  return splitHeader(name, value).masked;
}

function splitHeader(name: string, value: string): { masked: string; secrets: string[] } {
  const secrets: string[] = [];
  const hide = (whole: string, lead: string, secret: string): string => {
    if (NO_VALUE.test(secret)) return whole;
    secrets.push(secret);
    return lead + MASK_TEXT;
  };
  const pattern = patternOfHeader(name.toLowerCase(), value);
  return { masked: pattern ? value.replace(pattern, hide) : value, secrets };
}

/** Its first group is shown, and its second is secret. CDP joins repeated headers with line breaks. */
function patternOfHeader(name: string, value: string): RegExp | undefined {
  if (name === 'cookie') return /((?:^|; ?)(?:[^=;]*=(?!=*(?:;|$)))?)([^;]*)/g;
  if (name === 'set-cookie') return /^([^=;\n]*=|)([^;\n]*)/gm;
  if (name.endsWith('authorization')) return /^([A-Za-z][\w-]{0,20} |Bearer$|)(.*)$/gm;
  // These name other headers, or say whether credentials may be sent.
  if (name.startsWith('access-control-')) return undefined;
  return name !== 'sec-websocket-key' && isCredential(name, value) ? /^()(.*)$/gm : undefined;
}

/** The extension masks what it passes on. The first word of its mask would be taken for the value of a form's field. */
function withoutMasks(text: string): string {
  return text.replaceAll(MASK_TEXT, '');
}

function secretsInAddress(given: string): string[] {
  const text = withoutMasks(given);
  return [...secretsInText(text, isCredential), ...tokensIn(text)];
}

function tokensIn(text: string): string[] {
  return [...(text.match(JWT) ?? []), ...Array.from(text.matchAll(BEARER), ([, token = '']) => token)];
}

/** The patterns also work on JSON that is cut off or wrapped. Parsing finds what is nested under a secret's name. */
function secretsInBody(given: string): string[] {
  const text = withoutMasks(given);
  const json: unknown = /^\s*[[{]/.test(text) ? attempt(() => JSON.parse(text)) : undefined;
  const isForm = !json && /^[\w.%[\]-]+=\S*$/.test(text);
  const fields = [MULTIPART_FIELD, XML_ELEMENT, GRAPHQL_ARGUMENT].flatMap((pattern) =>
    Array.from(text.matchAll(pattern), ([, name = '', value = '']) => (isCredentialName(name) ? value : '')),
  );
  const inTags = (text.match(HTML_FIELD) ?? []).map((tag) => {
    const [name = '', value = ''] = ['name', '(?:value|content)'].map((attribute) =>
      new RegExp(`\\s${attribute}=(?:"([^"]*)|'([^']*)|([^\\s>]*))`, 'i').exec(tag)?.slice(1).join(''),
    );
    return isCredentialName(name) || /\stype=["']?password/i.test(tag) ? value : '';
  });
  return [
    ...(json ? maskSecretArguments(json, undefined, isCredentialName).secrets : []),
    ...secretsInText(text, isForm ? isCredential : isCredentialName),
    ...fields,
    ...inTags,
    ...tokensIn(text),
  ].filter(Boolean);
}
