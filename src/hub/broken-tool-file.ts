import { PagewireError } from '../core/errors.js';
import type { SiteToolSource } from '../core/site-tools.js';
import { truncate } from '../util/text.js';

const MAX_FILES = 3;

/** The error for a call of a tool that is missing because its file in `--site-tools` is broken, if that is the cause. */
export function brokenToolFileError(siteTools: SiteToolSource | undefined, name: string): PagewireError | undefined {
  const faults = siteTools?.faultsOf(name).slice(0, MAX_FILES) ?? [];
  if (!faults.length) return undefined;
  const lead = `The tool "${truncate(name, 100)}" was not called: its file is broken, and the user has to correct it.`;
  return new PagewireError('unknown_tool', [lead, ...faults].join(' '));
}
