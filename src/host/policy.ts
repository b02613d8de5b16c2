import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import { PagewireError } from '../core/errors.js';
import { compileNamePattern } from '../hub/patterns.js';
import { isBuiltInPattern, type Policy, type PolicyOptions, policyRestrictsTools } from '../hub/policy.js';
import { BUILT_IN_TOOLS } from '../tools/built-in/index.js';
import { expandHome } from '../util/node/home.js';
import type { HostContext, HostOptions } from './host-context.js';

/**
 * Fills in the defaults of a policy that depend on the other options, such as page access, and resolves its upload
 * folders.
 */
export function withPolicyDefaults(policy: Policy, options: HostOptions): Policy {
  const { profile, cdp, relay, extension, browserArgs, usualConfirm } = options;
  const hasLogins =
    profile || cdp?.length || relay || extension || browserArgs?.some((flag) => /^--?user-data-dir/.test(flag));
  // Clicking is never on by default where it reaches somebody's logins, or gets round a rule.
  const actsByDefault = !policy.pageAccess && !hasLogins && !policyRestrictsTools(policy);
  return {
    ...policy,
    confirm: policy.confirm ?? usualConfirm,
    pageAccess: policy.pageAccess ?? (actsByDefault ? 'act' : 'none'),
    // A script can send a request to any site, which --allow-site is meant to prevent.
    debugSites: policy.debugSites ?? (actsByDefault && !policy.allowSites?.length ? 'local' : undefined),
    ownServers: [],
    uploadFolders: policy.uploadFolders?.map(readUploadFolder),
  };
}

function readUploadFolder(typed: string): string {
  const path = resolve(expandHome(typed.trim()));
  if (statSync(path, { throwIfNoEntry: false })?.isDirectory()) return path;
  throw new PagewireError('invalid_input', `There is no folder "${path}". Give --allow-upload one that exists.`);
}

/**
 * Warns of --allow-tool and --deny-tool patterns that are probably mistakes. They are not refused, since a site's own
 * registry can give a tool any name.
 */
export function warnOfSuspectPatterns(
  { allowTools = [], denyTools = [] }: PolicyOptions = {},
  warn: HostContext['warn'],
): void {
  for (const typed of [...allowTools, ...denyTools].filter((each) => /[\\^$?+()[\]{}]/.test(each)))
    warn(
      `The pattern "${typed}" is no regular expression: only * is special, and the rest has to be in a tool's name.`,
    );
  const names = BUILT_IN_TOOLS.map(({ name }) => name);
  for (const typed of denyTools.filter(isBuiltInPattern)) {
    const pattern = compileNamePattern(typed);
    if (!names.some((name) => pattern.test(name)))
      warn(`--deny-tool ${typed} denies no built-in tool. Those are ${names.join(', ')}.`);
  }
}
