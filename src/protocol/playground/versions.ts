// Which WordPress and which PHP a site gets.
import { isObject, type JsonObject } from '../../util/json.js';

/** Oldest first. */
export const PHP_VERSIONS: readonly string[] = ['7.4', '8.0', '8.1', '8.2', '8.3', '8.4', '8.5'];
/** It is part of the runtime, and is that of every saved site that names none. */
export const DEFAULT_PHP = '8.3';

/** A version that a Blueprint asks for, and the field that does. */
export interface VersionRequest {
  field: string;
  value: unknown;
}

export interface VersionRequests {
  wordpress?: VersionRequest;
  php?: VersionRequest;
}

/** What a new site is made of. */
export interface SiteVersions {
  releaseUrl: string;
  php: string;
  /** Why it is not what was asked for. */
  notices: string[];
}

/** Blueprints of version 2 have other fields for these. */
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

/** They have been dealt with, and the runtime is stricter about how one is written. */
export function withoutVersionRequests({
  preferredVersions,
  wordpressVersion,
  phpVersion,
  ...rest
}: JsonObject): JsonObject {
  return rest;
}
