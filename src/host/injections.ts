import { readFileSync } from 'node:fs';
import { Script } from 'node:vm';
import { messageOf } from '../core/errors.js';
import { urlPattern } from '../hub/patterns.js';
import { packageFile } from '../node/package-file.js';
import type { Injection } from '../sources/cdp/page-scripts.js';

/** The user's script in a file, for pages whose URL matches. */
export function readInjection(pattern: string, file: string): Injection {
  const source = readFileSync(file, 'utf8').replace(/^\uFEFF?(#!.*)?/, '');
  // In the page, a syntax error would pass in silence.
  checkSyntax(source, file);
  const prelude = readFileSync(packageFile('dist/before-injection.js'), 'utf8');
  const whole = `await (() => {${prelude}\nreturn bundle.ready();})();\nawait (async () => {\n${source}\n})();`;
  return { pattern: urlPattern(pattern), source: whole };
}

function checkSyntax(source: string, filename: string): void {
  try {
    new Script(`(async () => {\n${source}\n})`, { filename, lineOffset: -1 });
  } catch (cause) {
    const place = (cause as Error).stack?.split('\n', 1)[0];
    throw new Error(`${place}: ${messageOf(cause)}. Give a plain script, without import or export.`);
  }
}
