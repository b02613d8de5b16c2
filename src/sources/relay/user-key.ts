import { createHmac } from 'node:crypto';
import { existsSync, linkSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { randomToken } from '../../http/guards.js';

const KEY_LENGTH = 32;
/** Used if there is no key file. No other process can match what is derived from it. */
const KEY_OF_PROCESS = randomToken();

/**
 * The path of the user's secret key file. It is under the home folder, because MCP clients pass on HOME but not the XDG
 * variables. The file's name includes its format version.
 */
export const userKeyPath = (): string => join(homedir(), '.pagewire', 'relay-key-1');

/** Creates the key file with which one user's pagewire processes authenticate each other. If several race, one wins. */
export function ensureUserKey(): void {
  const file = userKeyPath();
  if (existsSync(file)) return;
  const draft = `${file}.${process.pid}`;
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  writeFileSync(draft, randomToken(), { mode: 0o600 });
  try {
    linkSync(draft, file);
  } catch (cause) {
    if (!existsSync(file)) throw cause;
  } finally {
    rmSync(draft);
  }
}

/**
 * Proves to another relay process that this one can read the user's key, without revealing it. Without a key file the
 * proof matches no other process's. The role names are part of the protocol: `host` is the primary, `guest` a
 * secondary.
 */
export function createRelayProof(role: 'host' | 'guest', port: number, challenge: string): string {
  return signWithUserKey(`${role} ${port} ${challenge}`);
}

/** The secret that pairs the extension with this user's pagewire. It can't be used to join a relay. */
export function extensionSecret(): string {
  return signWithUserKey('extension');
}

/** The HMAC of a text under the user's key. It derives a separate secret for each purpose. */
export function signWithUserKey(text: string): string {
  const key = existsSync(userKeyPath()) ? readFileSync(userKeyPath()) : '';
  const mac = createHmac('sha256', key.length < KEY_LENGTH ? KEY_OF_PROCESS : key);
  return mac.update(text).digest('base64url');
}
