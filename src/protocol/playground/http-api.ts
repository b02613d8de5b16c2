// The JSON that a playground tab fetches from pagewire. sources/playground/routes.ts serves it.
import type { JsonObject } from '../../util/json.js';
import type { IdentifiedAddon } from './addons.js';

/** A plugin or a theme that `--mount` names. */
export interface MountedAddon extends IdentifiedAddon {
  /** Its absolute path on the user's disk. */
  folder: string;
}

/** What a tab needs in order to make sites: where PHP is served, and what pagewire's flags ask for. */
export interface PlaygroundSettings {
  runtimeUrl: string;
  blueprint?: JsonObject;
  /** The folders that each new site mounts. */
  mounts: MountedAddon[];
  /** False for a browser without the token, which is given no Blueprint and no mounts. */
  isAuthorized: boolean;
}

/** How a mounted folder has changed. It is one entry of a zip, whose other entries are the new and changed files. */
export interface MountChanges {
  /** The tab sends this with its next request, to get only later changes. */
  cursor: string;
  /** The file that now has the plugin's or theme's header. */
  main: string;
  /** Deleted paths, relative to the folder. Absent where the zip holds the whole folder. */
  gone?: string[];
  /** Paths that are on the disk but are kept from the site, such as `.env`. */
  leftOut: string[];
}

/** In the zip that brings a mounted folder's changes to a playground tab, the entry that holds `MountChanges`. */
export const MOUNT_CHANGES_ENTRY = 'changes.json';
/** In the zip that brings a mounted folder's changes to a playground tab, the folder that holds the changed files. */
export const MOUNT_FILES_PREFIX = 'files/';
