// What the extension reads from disk: the pairing that the command wrote, and the person's settings.

import { PAIRING_FILE, PAIRING_VERSION, type Pairing } from '../../../protocol/pairing.js';
import { ignore } from '../../../util/ignore.js';
import { webOriginOf } from '../../../util/origin.js';

const SETTINGS_VERSION = 1;

export interface StoredSettings {
  version: number;
  /** By origin. False is for a site of the pairing that the person has removed. */
  sites: Record<string, boolean>;
  isPaused: boolean;
}

/** Settings of a later release can't be read, and are never taken for leave. */
export async function readSettings(): Promise<StoredSettings> {
  const { settings } = await chrome.storage.local.get<{ settings?: StoredSettings }>('settings');
  if (settings?.version === SETTINGS_VERSION) return settings;
  return { version: SETTINGS_VERSION, sites: {}, isPaused: settings !== undefined };
}

export function writeSettings(settings: StoredSettings): Promise<void> {
  return chrome.storage.local.set({ settings });
}

/** No page can fetch this file, since the manifest offers none to the web. */
export async function readPairing(): Promise<Pairing | undefined> {
  const pairing: Pairing | undefined = await fetch(PAIRING_FILE)
    .then((response) => response.json())
    .catch(ignore());
  if (pairing?.version !== PAIRING_VERSION || !Array.isArray(pairing.origins)) return undefined;
  return { ...pairing, origins: pairing.origins.filter((origin) => origin && webOriginOf(origin) === origin) };
}

/** A value that outlasts the worker, but not the browser. */
export async function readSessionValue<Value>(key: string): Promise<Value | undefined> {
  return (await chrome.storage.session.get<Record<string, Value>>(key))[key];
}

export function writeSessionValue(key: string, value: unknown): Promise<void> {
  return chrome.storage.session.set({ [key]: value });
}
