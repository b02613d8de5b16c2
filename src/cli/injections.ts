import { readFileSync } from 'node:fs';
import { Script } from 'node:vm';
import { InvalidArgumentError } from 'commander';
import type { Injection } from '../browser/page-scripts.js';
import { messageOf } from '../core/errors.js';
import { urlPattern } from '../core/patterns.js';
import { packageFile } from '../node/package-file.js';
import { asUsageError } from './policy-flags.js';

/** Reads `<url pattern>=<file.js>`. A pattern's query may hold "=" too, so the last one divides. */
export function collectInjection(typed: string, earlier: Injection[] = []): Injection[] {
  const [, pattern, file] = /^(.+)=\s*(.+?)\s*$/.exec(typed) ?? [];
  if (!pattern || !file) throw new InvalidArgumentError('Write it like example.com=tools.js.');
  return asUsageError(() => {
    const source = readFileSync(file, 'utf8').replace(/^\uFEFF?(#!.*)?/, '');
    // In the page, a syntax error would pass in silence.
    checkSyntax(source, file);
    const whole = `await ${run('before-injection', 'ready')};\nawait (async () => {\n${source}\n})();`;
    return [...earlier, { pattern: urlPattern(pattern), source: whole }];
  });
}

/** For commands that show findings: every page also reports the tools that its browser refused. */
export function withDiagnosis<Flags extends { inject?: Injection[] }>(flags: Flags): Flags {
  return { ...flags, inject: [{ pattern: /^/, source: run('diagnosis', 'diagnose') }, ...(flags.inject ?? [])] };
}

/** An expression that calls one function of a bundle, and leaves no name behind. */
function run(bundle: string, exported: string): string {
  const code = readFileSync(packageFile(`dist/injections/${bundle}.js`), 'utf8');
  return `(() => {${code}\nreturn bundle.${exported}();})()`;
}

function checkSyntax(source: string, filename: string): void {
  try {
    new Script(`(async () => {\n${source}\n})`, { filename, lineOffset: -1 });
  } catch (cause) {
    const place = (cause as Error).stack?.split('\n', 1)[0];
    throw new Error(`${place}: ${messageOf(cause)}. Give a plain script, without import or export.`);
  }
}
