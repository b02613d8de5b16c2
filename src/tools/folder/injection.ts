import { readFileSync } from 'node:fs';
import { Script } from 'node:vm';
import type { InjectedUserScript } from '../../core/site-tools.js';
import { errorMessage } from '../../util/error-message.js';
import { packageFilePath } from '../../util/node/package-file.js';
import { decodeTextFile } from '../../util/node/text-file.js';

/**
 * Reads a script of `--inject`, for the documents whose URL matches. Its tools go into the page's own registry, where
 * the page's agents find them too.
 */
export function readInjection(pattern: RegExp, file: string): InjectedUserScript {
  const source = decodeTextFile(file, readFileSync(file)).replace(/^#!.*/, '');
  // In the page, a syntax error would pass in silence.
  checkSyntax(source, file);
  const prelude = readFileSync(packageFilePath('dist/before-injection.js'), 'utf8');
  const whole = `await (() => {${prelude}\nreturn bundle.ready();})();\nawait (async () => {\n${source}\n})();`;
  return { pattern, source: whole };
}

function checkSyntax(source: string, filename: string): void {
  try {
    new Script(`(async () => {\n${source}\n})`, { filename, lineOffset: -1 });
  } catch (cause) {
    const place = (cause as Error).stack?.split('\n', 1)[0];
    throw new Error(`${place}: ${errorMessage(cause)}. Give a plain script, without import or export.`);
  }
}
