// The unpacked extension, as `pagewire extension` writes it.

import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { PagewireError } from '../../core/errors.js';
import { DEFAULT_PORT } from '../../protocol/default-ports.js';
import { PAIRING_FILE, PAIRING_VERSION, type Pairing } from '../../protocol/pairing.js';
import { errorMessage } from '../../util/error-message.js';
import { logIgnored } from '../../util/ignore.js';
import { isObject } from '../../util/json.js';
import { parseJsonFile } from '../../util/node/json-file.js';
import { packageFilePath } from '../../util/node/package-file.js';
import { wrapWithPristineGlobals } from '../../util/node/pristine-globals.js';
import { writeFileAtomic } from '../../util/node/write-file-atomic.js';
import { parseOriginArgument } from '../relay/origins.js';
import { ensureUserKey, extensionSecret } from '../relay/user-key.js';
import { buildExtensionManifest } from './manifest.js';

/** The settings that `pagewire extension` was given on its command line. */
export type ExtensionSettings = Partial<Pick<Pairing, 'port' | 'origins' | 'pageAccess'>>;

/** The settings that the extension's folder now has, and how it differs from before. */
export interface WrittenExtension extends Required<ExtensionSettings> {
  /** A `new` folder has to be loaded into the browser, and a `changed` one reloaded. */
  change: 'new' | 'changed' | 'none';
  hasNewSecret: boolean;
}

/** What Finder, Explorer and a run that was cut short leave in a folder. */
const IGNORED_FILES = /^(\.DS_Store|desktop\.ini|Thumbs\.db|pairing\.json\.\d+)$/i;

/**
 * Writes or updates the unpacked extension in a folder. Settings that are not given stay as they were, and sites are
 * added. What the person chose in the popup is stored in the browser, and is not touched.
 */
export function writeExtension(folder: string, settings: ExtensionSettings): WrittenExtension {
  const last = readPairing(folder);
  const chosen = {
    port: settings.port ?? last?.port ?? DEFAULT_PORT,
    origins: [...new Set([...(last?.origins ?? []), ...(settings.origins ?? [])])],
    pageAccess: settings.pageAccess ?? last?.pageAccess ?? 'none',
  };
  const files = builtFiles();
  const hash = createHash('sha256').update(JSON.stringify([buildExtensionManifest(chosen, 0), chosen.pageAccess]));
  for (const content of files.values()) hash.update(content);
  const digest = hash.digest('base64url');
  const revision = (last?.revision ?? 0) + (digest === last?.digest ? 0 : 1);
  try {
    ensureUserKey();
    const head = { format: 'pagewire-extension', version: PAIRING_VERSION } as const;
    const pairing: Pairing = { ...head, ...chosen, secret: extensionSecret(), revision, digest };
    const write = (name: string, content: string | Buffer): void => writeFileAtomic(join(folder, name), content, 0o600);
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    // First, since it marks the folder as pagewire's.
    write(PAIRING_FILE, `${JSON.stringify(pairing, null, 2)}\n`);
    write('.gitignore', '# This folder holds a secret.\n*\n');
    for (const [name, content] of files) write(name, content);
    write('manifest.json', `${JSON.stringify(buildExtensionManifest(chosen, revision), null, 2)}\n`);
  } catch (cause) {
    throw refusal(`Can't write the extension to ${folder}: ${errorMessage(cause)}. Choose another folder with --out.`);
  }
  const change = !last ? 'new' : revision === last.revision ? 'none' : 'changed';
  return { ...chosen, change, hasNewSecret: Boolean(last && last.secret !== extensionSecret()) };
}

function builtFiles(): Map<string, string | Buffer> {
  const built = packageFilePath('dist/extension');
  const files = new Map<string, string | Buffer>();
  for (const name of readdirSync(built).sort()) files.set(name, readFileSync(join(built, name)));
  files.set('THIRD-PARTY-LICENSES.txt', readFileSync(packageFilePath('dist/THIRD-PARTY-LICENSES.txt')));
  return files.set('page.js', `${wrapWithPristineGlobals(`${files.get('page.js')}`)};\n`);
}

/** Nothing for a folder that is new or empty. Any other that is not pagewire's is refused. */
function readPairing(folder: string): Omit<Pairing, 'format' | 'version'> | undefined {
  const file = join(folder, PAIRING_FILE);
  if (!existsSync(folder)) return undefined;
  if (!statSync(folder).isDirectory()) throw refusal(`${folder} is a file. Give --out a folder.`);
  if (readdirSync(folder).every((name) => IGNORED_FILES.test(name))) return undefined;
  const value = existsSync(file) && readJson(file);
  if (!isObject(value) || value.format !== 'pagewire-extension')
    throw refusal(`${folder} holds other files than pagewire's extension. Give --out a new or empty folder.`);
  if (Number(value.version) > PAIRING_VERSION)
    throw refusal(`${folder} was written by a later pagewire. Update this one, or give --out another folder.`);
  const { port, origins, pageAccess, revision, digest, secret } = value as unknown as Pairing;
  const isPort = Number.isInteger(port) && port > 0 && port < 65_536;
  if (!isPort || !Number.isInteger(revision) || !['none', 'read', 'act'].includes(pageAccess))
    throw damaged(`${file}: Its port, revision or pageAccess can't be read.`);
  try {
    return { port, origins: origins.map(parseOriginArgument), pageAccess, revision, digest, secret };
  } catch (error) {
    logIgnored(error);
    throw damaged(`${file}: Its origins are no list of sites.`);
  }
}

function readJson(file: string): unknown {
  try {
    return parseJsonFile(file, readFileSync(file)).value;
  } catch (cause) {
    throw damaged(errorMessage(cause));
  }
}

function damaged(fault: string): PagewireError {
  return refusal(`${fault} Mend it, or delete the folder and run this again with your flags.`);
}

function refusal(message: string): PagewireError {
  return new PagewireError('invalid_input', message);
}
