// Recognizes plugins and themes as WordPress does: by a header comment near the start of a file.
import { DOCUMENT_ROOT } from './paths.js';

/** A WordPress plugin or theme. */
export interface Addon {
  kind: 'plugin' | 'theme';
  /** The name of its folder. */
  slug: string;
}

/** A plugin or a theme whose header has been found. */
export interface IdentifiedAddon extends Addon {
  /** The file with its header, within its folder. */
  main: string;
}

/** How many bytes of a file WordPress searches for a header. */
const HEADER_SIZE = 8192;

/** Says in an error message why a folder or a zip is no plugin or theme. */
export const NO_ADDON_REASON =
  'no PHP file at its top has a "Plugin Name:" header, and there is no style.css with a "Theme Name:" header';

/** The absolute path of a plugin's or theme's folder in a site. */
export function addonFolderOf({ kind, slug }: Addon): string {
  return `${DOCUMENT_ROOT}/wp-content/${kind}s/${slug}`;
}

/** Decides whether a folder is a plugin or a theme. `names` are the files at its top, and `read` gives one's bytes. */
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
