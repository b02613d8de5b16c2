import { createHmac } from 'node:crypto';
import { existsSync, linkSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { randomToken } from '../../http/guards.js';

const KEY_LENGTH = 32;
/** Used where there is no key file. No other process can match what is derived from it. */
const KEY_OF_PROCESS = randomToken();

/** Under the home folder, because MCP clients pass on HOME but not the XDG variables. The name holds the version. */
export const userKeyPath = (): string => join(homedir(), '.pagewire', 'relay-key-1');

/** Makes the secret by which one user's processes know each other. Of several that race, one wins. */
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

/** Shows that the key can be read, without giving it to whatever holds the port. With no key, it matches no other process's. */
export function createRelayProof(role: 'host' | 'guest', port: number, challenge: string): string {
  return signWithUserKey(`${role} ${port} ${challenge}`);
}

/** What the extension is paired by. It is of no use for joining a relay. */
export function extensionSecret(): string {
  return signWithUserKey('extension');
}

/** Derives a secret for one purpose from the user's key. */
export function signWithUserKey(text: string): string {
  const key = existsSync(userKeyPath()) ? readFileSync(userKeyPath()) : '';
  const mac = createHmac('sha256', key.length < KEY_LENGTH ? KEY_OF_PROCESS : key);
  return mac.update(text).digest('base64url');
}
