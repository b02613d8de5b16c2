// Reads the arguments of `webmcp_emulate`.
import type { EmulationSettings } from '../../../core/emulation.js';
import { PagewireError } from '../../../core/errors.js';
import { attempt } from '../../../util/ignore.js';
import { isObject, type JsonObject } from '../../../util/json.js';

/** The arguments that name a setting, apart from the device. */
export interface EmulationArguments extends Pick<EmulationSettings, 'width' | 'height' | 'colorScheme'> {
  reducedMotion?: boolean;
  locale?: string;
  timezone?: string;
  geolocation?: string;
  network?: EmulationSettings['network'] | 'online';
}

/** What other tools call the same arguments. */
const OTHER_KEYS = new Map([
  ['timeZone', 'timezone'],
  ['timezoneId', 'timezone'],
  ['position', 'geolocation'],
]);
const OTHER_NETWORKS = new Map([
  ['slow-4g', 'slow'],
  ['fast-3g', 'slow'],
  ['slow-3g', 'very-slow'],
  ['3g', 'very-slow'],
]);
const COORDINATES = /^\s*([-+]?\d+(?:\.\d+)?)(?:\s*,\s*|\s+)([-+]?\d+(?:\.\d+)?)\s*$/;

/** Takes the spellings that models know from Playwright and DevTools, and drops the blanks that they fill in. */
export function repairEmulationInput(given: JsonObject): JsonObject {
  const { offline, ...input }: JsonObject = Object.fromEntries(
    Object.entries(given)
      .filter(([key, value]) => value !== '' && !(value === 0 && /^(width|height)$/.test(key)))
      .map(([key, value]) => [OTHER_KEYS.get(key) ?? key, value]),
  );
  const { colorScheme, network, geolocation, reducedMotion } = input;
  if (typeof colorScheme === 'string') input.colorScheme = colorScheme.trim().toLowerCase();
  if (typeof network === 'string') {
    const name = network.trim().toLowerCase().replace(/[ _]/g, '-');
    input.network = OTHER_NETWORKS.get(name) ?? name;
  }
  if (typeof offline === 'boolean') input.network ??= offline ? 'offline' : 'online';
  else if (offline !== undefined) input.offline = offline;
  if (isObject(geolocation)) input.geolocation = `${geolocation.latitude},${geolocation.longitude}`;
  if (reducedMotion === 'reduce' || reducedMotion === 'no-preference') input.reducedMotion = reducedMotion === 'reduce';
  return input;
}

/** The settings that the arguments change, with `undefined` for one that they end. Throws for a value that can't be meant. */
export function parseSettings(input: EmulationArguments): EmulationSettings {
  const { width, height, colorScheme, reducedMotion, locale, timezone, geolocation, network } = input;
  return {
    ...(width && { width }),
    ...(height && { height }),
    ...(colorScheme && { colorScheme }),
    ...(reducedMotion !== undefined && { reducedMotion: reducedMotion || undefined }),
    ...(locale && { locale: parseLocale(locale) }),
    ...(timezone && { timezone: parseTimezone(timezone) }),
    ...(geolocation && { geolocation: parseCoordinates(geolocation) }),
    ...(network && { network: network === 'online' ? undefined : network }),
  };
}

function parseLocale(given: string): string {
  const locale = attempt(() => new Intl.Locale(given.trim().replaceAll('_', '-')));
  // The grammar also allows a language of five to eight letters, such as "german", which no browser knows.
  if (locale && /^[a-z]{2,3}$/.test(locale.language)) return locale.toString();
  throw invalid('locale', given, 'a language tag such as de-DE');
}

function parseTimezone(given: string): string {
  const timeZone = given.trim();
  const known = attempt(() => new Intl.DateTimeFormat('en', { timeZone }).resolvedOptions().timeZone);
  if (!known || /^[-+]/.test(known)) throw invalid('timezone', given, 'an IANA name such as Europe/Berlin, or UTC');
  // Intl mends the case, but also turns some names into older ones, as Asia/Kolkata into Asia/Calcutta.
  return known.toLowerCase() !== timeZone.toLowerCase() && /^[A-Z][a-z]+\/[A-Z][a-z]/.test(timeZone) ? timeZone : known;
}

function parseCoordinates(given: string): EmulationSettings['geolocation'] {
  const [latitude = Number.NaN, longitude = Number.NaN] = COORDINATES.exec(given)?.slice(1).map(Number) ?? [];
  if (Math.abs(latitude) <= 90 && Math.abs(longitude) <= 180) return { latitude, longitude };
  throw invalid('geolocation', given, 'a latitude from -90 to 90 and a longitude from -180 to 180, as in 52.52,13.4');
}

function invalid(key: string, given: string, expected: string): PagewireError {
  return new PagewireError('invalid_input', `${JSON.stringify(given)} is no ${key}. Give ${expected}.`);
}
