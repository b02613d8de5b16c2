// The extension's stored data: the pairing file that `pagewire extension` wrote, the user's settings, and session
// values.

import { PAIRING_FILE, PAIRING_VERSION, type Pairing } from '../../../protocol/pairing.js';
import { ignore } from '../../../util/ignore.js';
import { webOriginOf } from '../../../util/origin.js';

const SETTINGS_VERSION = 1;

/** The user's settings as they are kept in `chrome.storage.local`. */
export interface StoredSettings {
  version: number;
  /** Keyed by origin. False means that the user has removed a site that the pairing file lists. */
  sites: Record<string, boolean>;
  isPaused: boolean;
  /** Absent until the user first uses the switch. */
  mayDebug?: boolean;
}

/** Reads the user's settings. Those of a newer release can't be read, so the extension then starts paused. */
export async function readSettings(): Promise<StoredSettings> {
  const { settings } = await chrome.storage.local.get<{ settings?: StoredSettings }>('settings');
  if (settings?.version === SETTINGS_VERSION) return settings;
  return { version: SETTINGS_VERSION, sites: {}, isPaused: settings !== undefined };
}

/** Stores the user's allowed sites and switches in `chrome.storage.local`. */
export function writeSettings(settings: StoredSettings): Promise<void> {
  return chrome.storage.local.set({ settings });
}

/**
 * Reads the file that pairs this extension with pagewire: the port and the secret. No web page can fetch it, because the
 * manifest has no web-accessible resources.
 */
export async function readPairing(): Promise<Pairing | undefined> {
  const pairing: Pairing | undefined = await fetch(PAIRING_FILE)
    .then((response) => response.json())
    .catch(ignore());
  if (pairing?.version !== PAIRING_VERSION || !Array.isArray(pairing.origins)) return undefined;
  return { ...pairing, origins: pairing.origins.filter((origin) => origin && webOriginOf(origin) === origin) };
}

/** Reads from `chrome.storage.session`, whose values survive a restart of the service worker but not of the browser. */
export async function readSessionValue<Value>(key: string): Promise<Value | undefined> {
  return (await chrome.storage.session.get<Record<string, Value>>(key))[key];
}

/** Writes to `chrome.storage.session`, whose values survive a restart of the service worker but not of the browser. */
export function writeSessionValue(key: string, value: unknown): Promise<void> {
  return chrome.storage.session.set({ [key]: value });
}
