// How the extension and a pagewire know each other. pagewire proves itself first, so a stranger gets only a challenge.

import { hmacSha256 } from '../util/hmac.js';
import { logIgnored } from '../util/ignore.js';
import type { JsonObject } from '../util/json.js';

/** Goes up when an older release would misread the link, and with `WIRE_VERSION`. The two greetings never change. */
export const LINK_VERSION = 2;

/** One agent's link. */
export const EXTENSION_LINK_PATH = '/bridge-extension';
/** The holder of the paired port tells here, as a JSON array, on which ports agents take links. */
export const AGENT_PORTS_PATH = '/bridge-extension/agents';

/** The close code for a proof that does not match. */
export const NOT_PAIRED_CLOSE_CODE = 4001;
export const HANDSHAKE_TIMEOUT_MS = 5000;

/** The extension's challenge is in the socket's URL, and pagewire's in its greeting. */
export interface PairingHandshake {
  version: number;
  proof: string;
  challenge?: string;
  /** Stands for one run of the browser, or of pagewire. */
  id: string;
}

/** What one side proves. With the port in it, a program on another port can't pass a proof on. */
export interface PairingClaim {
  role: 'pagewire' | 'extension';
  port: number;
  challenge: string;
}

export function createPairingProof(secret: string, { role, port, challenge }: PairingClaim): Promise<string> {
  return hmacSha256(secret, `${role} ${port} ${challenge}`);
}

/** Nothing, unless it proves the claim. Each challenge is tried once, so the time of the comparison tells nothing. */
export async function verifyPairingHandshake(
  text: unknown,
  secret: string,
  claim: PairingClaim,
): Promise<PairingHandshake | undefined> {
  try {
    const { version, proof, challenge, id }: JsonObject = JSON.parse(text as string);
    if (proof !== (await createPairingProof(secret, claim))) return undefined;
    return { version: Number(version), proof, challenge: `${challenge}`, id: `${id}` };
  } catch (error) {
    logIgnored(error);
    return undefined;
  }
}

export const PAIRING_FILE = 'pairing.json';
export const PAIRING_VERSION = 1;

/** What `pagewire extension` writes into the folder, for the extension and for its own next run. */
export interface Pairing {
  format: 'pagewire-extension';
  version: number;
  port: number;
  secret: string;
  origins: string[];
  pageAccess: 'none' | 'read' | 'act';
  /** The manifest's version, which goes up whenever `digest` changes: the browser keeps a worker's code until then. */
  revision: number;
  digest: string;
}
