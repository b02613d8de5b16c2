import { createHash } from 'node:crypto';
import { mkdirSync, readFileSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { VERSION } from '../../core/version.js';
import { attempt } from '../../util/ignore.js';
import { writeFileAtomic } from '../../util/node/write-file-atomic.js';

/** The size of the cache's file, in bytes. What does not fit is dropped, the least recently used first. */
export const MAX_PATTERN_CACHE_SIZE = 2_097_152;

/** Part of the file's name, so that releases with different formats leave each other's files alone. */
const FORMAT_VERSION = 1;
/** The first line of the file: the SHA-256 of the rest in hex, and a line feed. */
const CHECKSUM_LINE_SIZE = 65;

/** URL patterns by the key of a source, the most recently used first. */
type Entries = Map<string, readonly string[]>;

/**
 * Remembers on disk the URL patterns that each custom tool file evaluated to, so that a later start evaluates only the
 * files that a page needs. It never throws: an entry that can't be read is a miss, and a failed write is dropped.
 */
export class UrlPatternCache {
  readonly #file: string;
  /** The entries that this process has read or added. They are the last to be dropped. */
  readonly #used: Entries = new Map();
  #stored?: Entries;
  #hasUnsavedEntries = false;

  constructor(folder: string) {
    this.#file = join(folder, `url-patterns-v${FORMAT_VERSION}`);
  }

  get(source: string): readonly string[] | undefined {
    return this.#lookUp(keyOf(source));
  }

  /** Takes effect on disk with the next `save`. */
  set(source: string, patterns: readonly string[]): void {
    const key = keyOf(source);
    this.#hasUnsavedEntries ||= JSON.stringify(this.#lookUp(key)) !== JSON.stringify(patterns);
    this.#used.set(key, patterns);
  }

  /** Writes the file if there is anything new, and keeps what other processes have added to it meanwhile. */
  save(): void {
    if (!this.#hasUnsavedEntries) return;
    this.#hasUnsavedEntries = false;
    const others = [...this.#read()].filter(([key]) => !this.#used.has(key));
    let room = MAX_PATTERN_CACHE_SIZE - CHECKSUM_LINE_SIZE - '[]'.length;
    const kept: string[] = [];
    for (const entry of [...this.#used, ...others]) {
      const text = JSON.stringify(entry);
      const size = Buffer.byteLength(text) + ','.length;
      if (size > room) continue;
      room -= size;
      kept.push(text);
    }
    const json = `[${kept.join()}]`;
    attempt(() => {
      mkdirSync(dirname(this.#file), { recursive: true, mode: 0o700 });
      writeFileAtomic(this.#file, `${sha256(json)}\n${json}`, 0o600);
    });
  }

  #lookUp(key: string): readonly string[] | undefined {
    this.#stored ??= this.#read();
    const patterns = this.#used.get(key) ?? this.#stored.get(key);
    if (patterns) this.#used.set(key, patterns);
    return patterns;
  }

  /** Damage that leaves valid JSON would hide a tool from its site, so the checksum has to match. */
  #read(): Entries {
    const entries = attempt(() => {
      const stats = statSync(this.#file, { throwIfNoEntry: false });
      if (!stats?.isFile() || stats.size > MAX_PATTERN_CACHE_SIZE) return undefined;
      const text = readFileSync(this.#file, 'utf8');
      const json = text.slice(CHECKSUM_LINE_SIZE);
      return text.startsWith(`${sha256(json)}\n`) ? (new Map(JSON.parse(json)) as Entries) : undefined;
    });
    return entries ?? new Map();
  }
}

/** Another release of pagewire may evaluate the same source differently. */
function keyOf(source: string): string {
  return createHash('sha256').update(`${VERSION}\n`).update(source).digest('base64url');
}

function sha256(text: string): string {
  return createHash('sha256').update(text).digest('hex');
}
