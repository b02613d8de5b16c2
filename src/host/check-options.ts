// An option that is misspelt, or that has no effect beside another, is refused rather than ignored.
import { PagewireError } from '../core/errors.js';
import { describeUnknownKey } from '../util/unknown-key.js';
import type { HostOptions } from './host-context.js';
import type { PagewireOptions, PlaygroundOptions, RelayOptions, ServeOptions } from './options.js';

/** Says of each option whether it is a switch. A switch takes only a boolean, so that "false" turns nothing on. */
type Kinds<Options> = Record<keyof Options, 'switch' | 'value'>;

const PUBLIC: Kinds<PagewireOptions> = {
  headless: 'switch',
  browser: 'value',
  browserArgs: 'value',
  profile: 'value',
  downloads: 'value',
  ignoreHttpsErrors: 'switch',
  cdp: 'value',
  cdpHeaders: 'value',
  legacyAlias: 'switch',
  siteTools: 'value',
  timeoutMs: 'value',
  navigationTimeoutMs: 'value',
  policy: 'value',
  approve: 'value',
  relay: 'value',
  extension: 'switch',
  playground: 'value',
  serve: 'value',
  port: 'value',
  directTools: 'switch',
  warn: 'value',
};
const RELAY: Kinds<RelayOptions> = { origins: 'value' };
const SERVE: Kinds<ServeOptions> = { host: 'value', allowedHosts: 'value', token: 'value', allowCustomTools: 'switch' };
const PLAYGROUND: Kinds<PlaygroundOptions> = {
  wordpress: 'value',
  php: 'value',
  mounts: 'value',
  exports: 'value',
  blueprint: 'value',
  open: 'switch',
};

const POLICY_RULES = [
  'allowTools',
  'denyTools',
  'allowSites',
  'allowSchemes',
  'readOnly',
  'confirm',
  'acceptDialogs',
  'submitForms',
  'debuggingTools',
  'pageAccess',
  'uploadFolders',
];

/**
 * Throws for an option of `createPagewire` that is unknown, or a switch that is no boolean. Flags are checked by their
 * parser.
 */
export function assertKnownOptions(options: PagewireOptions): void {
  const stray = givenKeys(options).find((key) => POLICY_RULES.includes(key));
  if (stray) refuse(`${stray} sets no rule here. Write { policy: { ${stray}: … } }.`);
  assertOptionKinds(options, PUBLIC, 'the options');
  assertOptionKinds(options.relay, RELAY, 'relay');
  assertOptionKinds(options.serve, SERVE, 'serve');
  assertOptionKinds(options.playground, PLAYGROUND, 'playground');
}

/**
 * Throws if `given` has a key that `kinds` lacks, or a switch that is no boolean. `place` names the object in the
 * message.
 */
export function assertOptionKinds(
  given: object | undefined,
  kinds: Record<string, 'switch' | 'value'>,
  place: string,
): void {
  const keys = givenKeys(given);
  const unknown = describeUnknownKey(keys, Object.keys(kinds), place);
  if (unknown) refuse(unknown);
  const values = given as Record<string, unknown>;
  const notBoolean = keys.find((key) => kinds[key] === 'switch' && typeof values[key] !== 'boolean');
  if (notBoolean) refuse(`${notBoolean} takes true or false.`);
}

/** Throws for options that can't work together, mostly those of a launched browser beside --cdp or --extension. */
export function assertCompatibleOptions(options: HostOptions): void {
  const { cdp, cdpHeaders = {}, extension, playground, siteTools, serve, warn } = options;
  if (!cdp?.length && Object.keys(cdpHeaders).length)
    refuse('--cdp-header is sent to the browsers of --cdp. Add --cdp, or leave out --cdp-header.');
  if (!cdp?.length && !extension) return;
  const browser = extension ? '--extension opens pages in your own browser, which' : '--cdp attaches to a browser that';
  // Custom tools save their files in this folder, in any browser.
  if (options.downloads && !(cdp?.length && (siteTools || serve?.allowCustomTools)))
    refuse(`${browser} has its own folder for downloads. Leave out --downloads.`);
  // The playground launches a browser of its own.
  if (playground) return;
  if (options.profile) refuse(`${browser} has its own profile. Leave out --profile.`);
  if (options.ignoreHttpsErrors && !cdp?.length)
    refuse(`${browser} decides on certificates itself. Leave out --ignore-https-errors.`);
  if (options.browser || options.browserArgs?.length)
    warn?.(`${browser} is running already, so --browser and --browser-arg have no effect.`);
}

function givenKeys(options: object | undefined): string[] {
  return Object.entries(options ?? {}).flatMap(([key, value]) => (value === undefined || value === null ? [] : key));
}

function refuse(message: string): never {
  throw new PagewireError('invalid_input', message);
}
