// Which files of a mounted folder hold secrets. Every script of a site, and the agent, can read what is mounted.
import { readFileSync, type Stats } from 'node:fs';
import { basename } from 'node:path';
import { attempt } from '../../util/ignore.js';
import { isFileUnchanged, type WalkEntry } from './walk.js';

/** The most bytes in a mounted file that is searched for a private key. */
export const MAX_KEY_FILE_SIZE = 1_048_576;

const SECRET_NAMES = [
  /^\.env|\.env$/i,
  /^\.(ssh|gnupg|aws|netrc|npmrc|pgpass|htpasswd|git-credentials)$/i,
  /^id_(rsa|dsa|ecdsa|ed25519)(?!.*\.pub$)/i,
  /\.(key|p8|p12|pfx|ppk|jks|keystore)$/i,
];
/**
 * Files that are not searched for keys. A plugin can't run without its code, and libraries have a key's header in
 * theirs.
 */
const CODE_OR_MEDIA = /\.(php|inc|[cm]?[jt]sx?|s?css|map|md|html?|svg|png|jpe?g|gif|webp|woff2?|ttf|mo|pot?)$/i;
const PRIVATE_KEY = /-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----/;
/** The keys of Composer's auth.json. Translations have files of that name too. */
const COMPOSER_AUTH = /"(http-basic|bearer|(github|gitlab|bitbucket)-(oauth|token))"/;
const PUBLIC_PEM = /-----BEGIN (CERTIFICATE|[A-Z ]*PUBLIC KEY)-----/;

/** Decides which entries of one mounted folder hold secrets. It reads a file again only when it has changed. */
export class SecretFileDetector {
  #verdicts = new Map<string, { stats: Stats; isKey: boolean }>();
  #earlierVerdicts = this.#verdicts;
  #found = new Set<string>();

  beginWalk(): void {
    [this.#earlierVerdicts, this.#verdicts, this.#found] = [this.#verdicts, new Map(), new Set()];
  }

  isSecret(entry: WalkEntry): boolean {
    const isSecret =
      entry.names.some((name) => SECRET_NAMES.some((pattern) => pattern.test(name))) || this.#isKey(entry);
    if (isSecret && entry.stats.isFile()) this.#found.add(identityOf(entry.stats));
    return isSecret;
  }

  /** Whether this walk has found the same file under a secret name: a hard link, or the target of a link `.env`. */
  isAliasOfSecret(stats: Stats): boolean {
    return this.#found.size > 0 && this.#found.has(identityOf(stats));
  }

  #isKey({ realPath, stats }: WalkEntry): boolean {
    if (!stats.isFile() || CODE_OR_MEDIA.test(realPath)) return false;
    const earlier = this.#earlierVerdicts.get(realPath);
    const isKey = earlier && isFileUnchanged(stats, earlier.stats) ? earlier.isKey : holdsKey(realPath, stats);
    this.#verdicts.set(realPath, { stats, isKey });
    return isKey;
  }
}

/**
 * Whether a file holds a credential. A .pem file counts unless it is plainly public, as the CA bundles of HTTP
 * libraries are.
 */
function holdsKey(path: string, { size }: Stats): boolean {
  const text = (size <= MAX_KEY_FILE_SIZE && attempt(() => readFileSync(path, 'latin1'))) || '';
  if (basename(path) === 'auth.json' && COMPOSER_AUTH.test(text)) return true;
  return PRIVATE_KEY.test(text) || (/\.pem$/i.test(path) && !PUBLIC_PEM.test(text));
}

/** An inode number alone is not unique on every file system. */
function identityOf({ dev, ino, size, ctimeMs }: Stats): string {
  return `${dev} ${ino} ${size} ${ctimeMs}`;
}
