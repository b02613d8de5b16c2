// Which WordPress and which PHP a site gets.
import { isObject, type JsonObject } from '../../util/json.js';

/** The PHP versions that a site can have, oldest first. */
export const PHP_VERSIONS: readonly string[] = ['7.4', '8.0', '8.1', '8.2', '8.3', '8.4', '8.5'];
/** The PHP that is part of the runtime. A saved site that names no version has this one. */
export const DEFAULT_PHP = '8.3';

/** A version that a Blueprint asks for, and the field that does. */
export interface VersionRequest {
  field: string;
  value: unknown;
}

/** The versions of WordPress and PHP that a Blueprint asks for. */
export interface VersionRequests {
  wordpress?: VersionRequest;
  php?: VersionRequest;
}

/** The WordPress release and the PHP version that pagewire has chosen for a new site. */
export interface SiteVersions {
  releaseUrl: string;
  php: string;
  /** Explanations, where these are not the versions that were asked for. */
  notices: string[];
}

/** Reads the versions that a Blueprint asks for. Blueprints of version 1 and 2 have different fields for them. */
export function versionRequestsOf(blueprint: JsonObject = {}): VersionRequests {
  const { preferredVersions, wordpressVersion, phpVersion } = blueprint;
  const { wp, php } = isObject(preferredVersions) ? preferredVersions : ({} as JsonObject);
  const first = (...requests: VersionRequest[]): VersionRequest | undefined =>
    requests.find(({ value }) => value !== undefined);
  return {
    wordpress: first(
      { field: 'preferredVersions.wp', value: wp },
      { field: 'wordpressVersion', value: wordpressVersion },
    ),
    php: first({ field: 'preferredVersions.php', value: php }, { field: 'phpVersion', value: phpVersion }),
  };
}

/**
 * Removes a Blueprint's version fields. pagewire has handled them, and the runtime is stricter about how they are
 * written.
 */
export function withoutVersionRequests({
  preferredVersions,
  wordpressVersion,
  phpVersion,
  ...rest
}: JsonObject): JsonObject {
  return rest;
}
