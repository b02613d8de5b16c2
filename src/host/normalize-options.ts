// Options as people type them, in flags, a client's JSON or a program.

import { PagewireError } from '../core/errors.js';
import { expandBarePort } from '../util/bare-port.js';
import { expandHome } from '../util/node/home.js';
import { assertCompatibleOptions } from './check-options.js';
import type { HostOptions } from './host-context.js';

/**
 * Checks that options fit together, and returns a copy with `~` expanded in each path and a host before each bare port.
 * The policy's folders are left to `withPolicyDefaults`.
 */
export function normalizeOptions(options: HostOptions): HostOptions {
  assertCompatibleOptions(options);
  const { playground, serve } = options;
  return {
    ...options,
    browserArgs: options.browserArgs?.map((flag) => flag.replace(/(?<=^-[\w-]+=).*/, expandHome)),
    profile: expandHome(options.profile),
    downloads: readFolder(options.downloads, '--downloads'),
    siteTools: expandHome(options.siteTools),
    serve: serve && { ...serve, allowedHosts: serve.allowedHosts?.map((each) => expandBarePort(each)) },
    playground: playground && {
      ...playground,
      wordpress: expandHome(playground.wordpress),
      blueprint: expandHome(playground.blueprint),
      mounts: playground.mounts?.map(expandHome),
      exports: readFolder(playground.exports, '--exports'),
    },
  };
}

/** An unset shell variable must not open the current folder to pages and agents. */
function readFolder(typed: string | undefined, flag: string): string | undefined {
  if (typed === undefined || typed.trim()) return expandHome(typed);
  throw new PagewireError('invalid_input', `${flag} is empty. Name a folder, or "." for the current one.`);
}
