// Mutual authentication of the extension and pagewire. pagewire proves itself first, so another program on the port
// gets only a challenge.

import { hmacSha256 } from '../util/hmac.js';
import { logIgnored } from '../util/ignore.js';
import type { JsonObject } from '../util/json.js';

/**
 * The version of the extension link. Raise it when an older release would misread the link, and whenever `WIRE_VERSION`
 * is raised. The format of the two handshake messages never changes.
 */
export const LINK_VERSION = 3;

/** The WebSocket path on which the extension connects to one pagewire process. */
export const EXTENSION_LINK_PATH = '/bridge-extension';
/**
 * The WebSocket path on which the process that owns the paired port sends the extension a JSON array of all agents'
 * ports.
 */
export const AGENT_PORTS_PATH = '/bridge-extension/agents';

/** The WebSocket close code for a pairing proof that does not match. */
export const NOT_PAIRED_CLOSE_CODE = 4001;
/** How long the extension and pagewire each wait for the other's pairing handshake. */
export const HANDSHAKE_TIMEOUT_MS = 5000;

/**
 * The first message that each side of an extension link sends. The extension's challenge is in the socket's URL, and
 * pagewire's is in this message.
 */
export interface PairingHandshake {
  version: number;
  proof: string;
  challenge?: string;
  /** Identifies one run of the browser, or of pagewire. */
  id: string;
}

/** The data that a pairing proof signs. It includes the port, so that a program on another port can't relay a proof. */
export interface PairingClaim {
  role: 'pagewire' | 'extension';
  port: number;
  challenge: string;
}

/** Signs a claim with the secret that the extension and pagewire share. */
export function createPairingProof(secret: string, { role, port, challenge }: PairingClaim): Promise<string> {
  return hmacSha256(secret, `${role} ${port} ${challenge}`);
}

/**
 * Parses the peer's handshake, and returns it only if its proof is valid. Each challenge is tried once, so the
 * comparison's timing reveals nothing.
 */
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

/** The file in the extension's folder that holds its `Pairing`. */
export const PAIRING_FILE = 'pairing.json';
/** The version of the pairing file's format. */
export const PAIRING_VERSION = 1;

/**
 * The port, secret and settings that `pagewire extension` writes into the extension's folder, for the extension and for
 * its own next run.
 */
export interface Pairing {
  format: 'pagewire-extension';
  version: number;
  port: number;
  secret: string;
  origins: string[];
  pageAccess: 'none' | 'read' | 'act';
  /**
   * The manifest's version. It is raised whenever `digest` changes, because the browser caches the worker's code until
   * then.
   */
  revision: number;
  digest: string;
}
