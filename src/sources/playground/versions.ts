// Chooses a new site's versions of WordPress and PHP.
import { PagewireError } from '../../core/errors.js';
import {
  DEFAULT_PHP,
  PHP_VERSIONS,
  type VersionRequest,
  type VersionRequests,
} from '../../protocol/playground/versions.js';
import { errorMessage } from '../../util/error-message.js';
import { downloadRelease, findRelease, isOffline, isPackagedRelease, urlOfRelease } from './release.js';
import { PACKAGED_WORDPRESS } from './runtime-packages.js';
import type { SetUpOptions } from './set-up.js';

/** How long the server of a release may take to begin its answer, where no flag names the release. */
export const MAX_RELEASE_WAIT_MS = 5000;

/** The WordPress zip and the PHP version for a new site, and why they are not those that were asked for. */
export interface VersionChoice {
  /** The path of a zip. Without it, the packaged release. */
  release?: string;
  php: string;
  notices: string[];
}

/** How long a download's result is reused, so that each new site does not ask the server again. */
const FRESH_MS = 600_000;
const PHP_CHOICES = `Choose from ${PHP_VERSIONS.join(', ')}`;

/** Takes "8.3", also as "PHP 8.3.1", and "latest". */
function parsePhpVersion(typed: unknown): string | undefined {
  const text = `${typed}`.trim().toLowerCase();
  if (text === 'latest') return PHP_VERSIONS.at(-1);
  const [, major, minor = '0'] = /^(?:php ?|v)?(\d+)(?:\.(\d+)(?:\.(?:\d+|x))?)?$/.exec(text) ?? [];
  return PHP_VERSIONS.find((version) => version === `${major}.${minor}`);
}

function describeRequest({ field, value }: VersionRequest): string {
  return `The Blueprint's ${field} ${JSON.stringify(value)}`;
}

/**
 * Chooses a new site's WordPress and PHP. The flags overrule a Blueprint, and the packaged release is the fallback
 * offline.
 */
export class VersionChooser {
  readonly #wordpress: string | undefined;
  readonly #php: string | undefined;
  readonly #options: SetUpOptions;
  readonly #releases = new Map<string, { path: Promise<string>; at: number }>();
  #flagsRelease: string | undefined;

  /** Takes what `--wordpress` and `--php` take. */
  constructor({ wordpress, php }: { wordpress?: string; php?: string }, options: SetUpOptions) {
    this.#wordpress = wordpress?.trim();
    this.#php = php === undefined ? undefined : parsePhpVersion(php);
    this.#options = options;
    if (php !== undefined && !this.#php)
      throw new PagewireError(
        'invalid_input',
        `--php ${php} can't be used: there is no such PHP here. ${PHP_CHOICES}.`,
      );
  }

  async choose({ wordpress, php }: VersionRequests): Promise<VersionChoice> {
    const notices: string[] = [];
    return { php: this.#choosePhp(php, notices), release: await this.#chooseRelease(wordpress, notices), notices };
  }

  #choosePhp(request: VersionRequest | undefined, notices: string[]): string {
    const requested = request && parsePhpVersion(request.value);
    if (request && this.#php && requested !== this.#php)
      notices.push(`${describeRequest(request)} is refused: --php ${this.#php} is set.`);
    if (this.#php || !request || requested) return this.#php ?? requested ?? DEFAULT_PHP;
    throw new PagewireError(
      'invalid_input',
      `${describeRequest(request)} is refused. ${PHP_CHOICES}, or overrule it with --php.`,
    );
  }

  async #chooseRelease(request: VersionRequest | undefined, notices: string[]): Promise<string | undefined> {
    const flag = this.#wordpress;
    const requested = `${request?.value ?? 'latest'}`.trim().toLowerCase();
    if (flag !== undefined) {
      if (request && requested !== flag.toLowerCase())
        notices.push(`${describeRequest(request)} is refused: --wordpress ${flag} is set.`);
      if (!isPackagedRelease(flag)) this.#flagsRelease ??= await findRelease(flag, this.#options);
      return this.#flagsRelease;
    }
    if (isPackagedRelease(requested) || (!request && isOffline())) return undefined;
    try {
      return await this.#download(requested);
    } catch (cause) {
      const reason = errorMessage(cause);
      if (request && requested !== 'latest')
        throw new PagewireError(
          'invalid_input',
          `${describeRequest(request)} is refused: ${reason}. Overrule it with --wordpress.`,
        );
      const lead = request ? `${describeRequest(request)} is refused` : "Today's WordPress could not be downloaded";
      notices.push(
        `${lead} (${reason}), so this is the packaged WordPress ${PACKAGED_WORDPRESS}, which has no abilities.`,
      );
      return undefined;
    }
  }

  #download(version: string): Promise<string> {
    const url = urlOfRelease(version);
    // An address is not taken from a Blueprint, since a link or a plugin's script can bring one.
    if (!url) throw new Error('it is not "latest", "nightly" or a version such as "6.9"');
    const known = this.#releases.get(url);
    if (known && performance.now() - known.at < FRESH_MS) return known.path;
    const path = downloadRelease(url, this.#options, MAX_RELEASE_WAIT_MS);
    this.#releases.set(url, { path, at: performance.now() });
    return path;
  }
}
