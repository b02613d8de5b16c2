import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { packageFile } from '../node/package-file.js';

/** The user's own script, for documents whose URL matches. */
export interface Injection {
  pattern: RegExp;
  source: string;
}

export interface PageScripts {
  /** Run in every new document, before its own scripts. */
  early: string[];
  /** Those of `early` that also belong in a document which was there before pagewire. */
  late: string[];
  /** A function that gives the document's `Port`. */
  openPort: string;
}

export function pageScripts(legacyAlias: boolean, injections: readonly Injection[]): PageScripts {
  const bundle = readFileSync(packageFile('dist/injected.js'), 'utf8');
  const key = JSON.stringify(randomUUID());
  // The parameters hold on to the real JSON and Promise, whatever the page does to them later.
  const withBundle = (body: string): string =>
    `((JSON, Promise) => {${bundle}\n${body}})({ parse: JSON.parse, stringify: JSON.stringify }, (async () => {})().constructor)`;
  const users = injections.map(
    ({ pattern, source }) => `if (${pattern}.test(location.href)) (async () => {\n${source}\n})();`,
  );
  return {
    early: [withBundle(`injected.portOpener(${key}); ${legacyAlias ? 'injected.installBareAlias();' : ''}`), ...users],
    late: users,
    openPort: `function () { return ${withBundle(`return injected.portOpener(${key})();`)}; }`,
  };
}
