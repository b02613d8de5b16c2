import { existsSync } from 'node:fs';
import { InvalidArgumentError } from 'commander';
import type { InjectedUserScript } from '../../core/site-tools.js';
import { compileUrlPattern } from '../../hub/patterns.js';
import { readInjection } from '../../tools/folder/injection.js';
import { expandHome } from '../../util/node/home.js';
import { asUsageError } from './policy.js';

/**
 * Parses `--inject <url pattern>=<file.js>`. Both parts may hold "=", so it splits at the first that a file follows.
 */
export function collectInjection(typed: string, earlier: readonly InjectedUserScript[] = []): InjectedUserScript[] {
  const splits = [...typed.matchAll(/=/g)]
    .map(({ index }) => ({ pattern: typed.slice(0, index), file: expandHome(typed.slice(index + 1).trim()) }))
    .filter(({ pattern, file }) => pattern && file);
  // Where there is no file, the error names the likeliest.
  const meant = splits.find(({ file }) => existsSync(file)) ?? splits.at(splits[0]?.pattern.includes('?') ? -1 : 0);
  if (!meant) throw new InvalidArgumentError('Write it like example.com=tools.js.');
  return asUsageError(() => [...earlier, readInjection(compileUrlPattern(meant.pattern), meant.file)]);
}
