// Finds the secrets among a call's arguments, by the tool's schema and by their names.

import { attempt } from '../util/ignore.js';
import { isDeeperThan, isObject, type JsonObject, MAX_LOGGED_TEXT, MAX_VALUE_DEPTH } from '../util/json.js';
import { MASK_TEXT } from '../util/secret-mask.js';
import { isSecretName } from './secret-names.js';

/** A call's arguments with their secrets masked, and the secrets that were found. */
export interface MaskedInput {
  /** A copy of the arguments with `HIDDEN` in the place of each secret. */
  masked: unknown;
  /** Includes secrets inside longer strings, which `masked` still has. A `SecretMask` removes those. */
  secrets: string[];
}

/** How many subschemas are examined for one call. After that, every remaining value counts as secret. */
const MAX_SCHEMA_VISITS = 100_000;
const APPLICATORS = ['allOf', 'anyOf', 'oneOf', 'then', 'else'];
/** In `{ name: 'password', value: '…' }`, one member names another. */
const NAMING_KEYS = ['name', 'key', 'field'];
/** In `{ password: { type: 'string' } }`, a schema or a constraint describes the secret. */
const TYPE_KEYS = ['type', '$type'];
const IN_QUERY = /(?:^|[?&#])([\w.%[\]-]{1,100})=([^&#\s]+)/g;
const IN_JSON = /"([^"\\]{1,100})"\s*:\s*"((?:[^"\\]|\\.)+)/g;
const IN_URL = /:\/\/[^\s/:@]*:([^\s/@]+)@/g;

/** Whether any part of the schema may mark a secret, with `writeOnly` or `"format": "password"`. */
export function schemaMarksSecrets(schema: JsonObject | undefined): boolean {
  return /"writeOnly":true|"format":"password"/.test(JSON.stringify(schema) ?? '');
}

/** Masks the secrets in a call's arguments. It accepts any input and any schema, since refused calls are logged too. */
export function maskSecretArguments(input: unknown, root?: JsonObject, isSecretKey = isSecretName): MaskedInput {
  const secrets = new Set<string>();
  let visits = 0;

  /** The schemas plus all that apply to the same value through `allOf`, `$ref` and the like. */
  function expand(schemas: unknown[]): JsonObject[] {
    const all = new Set(schemas.filter(isObject));
    for (const schema of all) {
      if (++visits > MAX_SCHEMA_VISITS) return [{ writeOnly: true }];
      const inner = [...APPLICATORS.flatMap((keyword) => schema[keyword]), referenced(root, schema.$ref)];
      for (const each of inner.filter(isObject)) all.add(each);
    }
    return [...all];
  }

  function mask(value: unknown, given: unknown[], isInSecret: boolean): unknown {
    const schemas = expand(given);
    const isSecret = isInSecret || schemas.some(isMarked);
    if (Array.isArray(value))
      return value.map((item, index) =>
        mask(
          item,
          schemas.flatMap((schema) => schemasOfItem(schema, index)),
          isSecret,
        ),
      );
    if (isObject(value)) return maskMembers(value, schemas, isSecret);
    if ((typeof value !== 'string' && typeof value !== 'number') || value === '' || value === MASK_TEXT) return value;
    for (const secret of isSecret ? [`${value}`] : secretsInLoggedText(`${value}`)) secrets.add(secret);
    return isSecret ? MASK_TEXT : value;
  }

  /** Only the part that a log would show is searched. */
  function secretsInLoggedText(text: string): string[] {
    return secretsInText(text.slice(0, 2 * MAX_LOGGED_TEXT), (name) => isSecretKey(name));
  }

  function maskMembers(value: JsonObject, schemas: JsonObject[], isSecret: boolean): JsonObject {
    const declared = schemas.flatMap(({ properties }) => (isObject(properties) ? Object.entries(properties) : []));
    visits += declared.length;
    // Where a secret is missing, a member that the schema does not know may be that secret under a misspelt name.
    const lacksSecret = declared.some(
      ([name, schema]) => !Object.hasOwn(value, name) && (isSecretKey(name) || expand([schema]).some(isMarked)),
    );
    const names = new Set(declared.map(([name]) => name));
    const namesSecret = NAMING_KEYS.some((key) => typeof value[key] === 'string' && isSecretKey(value[key]));
    const isSecretMember = (key: string): boolean =>
      (isSecret && !TYPE_KEYS.includes(key)) ||
      isSecretKey(key) ||
      (lacksSecret && !names.has(key)) ||
      (namesSecret && key === 'value');
    return Object.fromEntries(
      Object.entries(value).map(([key, member]) => {
        const ofMember = schemas.flatMap((schema) => schemasOfMember(schema, key));
        return [key, mask(member, ofMember, isSecretMember(key))];
      }),
    );
  }

  if (isDeeperThan(input, MAX_VALUE_DEPTH)) return { masked: input, secrets: [] };
  // Arguments that are no object have no names to go by.
  const masked = mask(input, [root], !isObject(input) && schemaMarksSecrets(root));
  return { masked, secrets: [...secrets] };
}

function isMarked({ writeOnly, format }: JsonObject): boolean {
  return writeOnly === true || format === 'password';
}

function schemasOfItem({ items, prefixItems, additionalItems }: JsonObject, index: number): unknown[] {
  return [items, prefixItems, additionalItems].map((each) => (Array.isArray(each) ? each[index] : each));
}

/** A page's regular expressions are not run here, so every pattern counts for every undeclared property. */
function schemasOfMember({ properties, patternProperties, additionalProperties }: JsonObject, key: string): unknown[] {
  if (isObject(properties) && Object.hasOwn(properties, key)) return [properties[key]];
  return [additionalProperties, ...Object.values(isObject(patternProperties) ? patternProperties : {})];
}

function referenced(root: unknown, reference: unknown): unknown {
  if (typeof reference !== 'string' || !/^#(\/|$)/.test(reference)) return undefined;
  const steps = decoded(reference).split('/').slice(1);
  return steps.reduce((part, step) => Object(part)[step.replaceAll('~1', '/').replaceAll('~0', '~')], root);
}

/** Finds the secrets in a query string, a form's body, JSON text or a URL's login. */
export function secretsInText(text: string, isSecret: (name: string, value: string) => boolean): string[] {
  const named = (pattern: RegExp): string[] =>
    [...text.matchAll(pattern)].flatMap(([, name = '', value = '']) => (isSecret(decoded(name), value) ? value : []));
  const inUrls = [...named(IN_QUERY), ...[...text.matchAll(IN_URL)].map(([, password = '']) => password)];
  const inJson = named(IN_JSON).flatMap((value) => [value, attempt(() => JSON.parse(`"${value}"`)) ?? value]);
  return [...inUrls.flatMap((value) => [value, decoded(value.replaceAll('+', ' '))]), ...inJson];
}

function decoded(text: string): string {
  return attempt(() => decodeURIComponent(text)) ?? text;
}
