// Plugins and themes, as WordPress itself tells them: by a header near the start of a file.
import { DOCUMENT_ROOT } from './paths.js';

export interface Addon {
  kind: 'plugin' | 'theme';
  /** The name of its folder. */
  slug: string;
}

export interface IdentifiedAddon extends Addon {
  /** The file with its header, within its folder. */
  main: string;
}

/** As much as WordPress reads. */
const HEADER_SIZE = 8192;

export const NO_ADDON_REASON =
  'no PHP file at its top has a "Plugin Name:" header, and there is no style.css with a "Theme Name:" header';

export function addonFolderOf({ kind, slug }: Addon): string {
  return `${DOCUMENT_ROOT}/wp-content/${kind}s/${slug}`;
}

/** `names` are those of the files at the top of its folder. */
export function identifyAddon(
  slug: string,
  names: readonly string[],
  read: (name: string) => Uint8Array,
): IdentifiedAddon | undefined {
  const has = (name: string, header: string): boolean =>
    new RegExp(`^(?:[ \\t]*<\\?php)?[ \\t/*#@]*${header}:[ \\t]*\\S`, 'im').test(
      new TextDecoder().decode(read(name).subarray(0, HEADER_SIZE)),
    );
  if (names.includes('style.css') && has('style.css', 'Theme Name')) return { kind: 'theme', slug, main: 'style.css' };
  const candidates = [`${slug}.php`, ...names.toSorted()].filter((name) => names.includes(name));
  const main = candidates.find((name) => /^[^.].*\.php$/.test(name) && has(name, 'Plugin Name'));
  return main ? { kind: 'plugin', slug, main } : undefined;
}
