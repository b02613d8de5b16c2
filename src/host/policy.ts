import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import { PagewireError } from '../core/errors.js';
import { type Policy, restrictsTools } from '../hub/policy.js';
import type { HostOptions } from './wiring.js';

/** The policy, with the defaults that depend on whose browser it is. */
export function withDefaults(policy: Policy, options: HostOptions): Policy {
  const { profile, cdp, relay, extension, browserArgs, usualConfirm } = options;
  const hasLogins =
    profile || cdp?.length || relay || extension || browserArgs?.some((flag) => /^--?user-data-dir/.test(flag));
  return {
    ...policy,
    confirm: policy.confirm ?? usualConfirm,
    // Clicking is never on by default where it reaches somebody's logins, or gets round a rule.
    pageAccess: policy.pageAccess ?? (hasLogins || restrictsTools(policy) ? 'none' : 'act'),
    uploadFolders: policy.uploadFolders?.map(readUploadFolder),
  };
}

function readUploadFolder(typed: string): string {
  const path = resolve(typed.trim());
  if (statSync(path, { throwIfNoEntry: false })?.isDirectory()) return path;
  throw new PagewireError('invalid_input', `There is no folder "${path}". Give --allow-upload one that exists.`);
}
