import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import type { InjectedUserScript } from '../../core/site-tools.js';
import { packageFilePath } from '../../util/node/package-file.js';
import { wrapWithPristineGlobals } from '../../util/node/pristine-globals.js';

/** What pagewire injects into the pages of a browser that it drives over CDP. */
export interface PageScriptOptions {
  /** Whether pages get a `navigator.modelContext` for the older API, and `waitForToolsUntil`. They do by default. */
  legacyAlias?: boolean;
  inject?: readonly InjectedUserScript[];
  /** Reports tools that never reach a list, as far as that can be seen without changing the page. */
  diagnoses?: boolean;
  /** Intercepts `registerTool` in a browser that pagewire attached to as well. In one that it launched it always does. */
  intercepts?: boolean;
}

/** The source text of the scripts that pagewire runs in pages over CDP. */
export interface PageScripts {
  /** Run in every new document, before its own scripts. */
  early: string[];
  /** Those of `early` that also belong in a document which was there before pagewire. */
  late: string[];
  /** A function that gives the document's `PagePort`. */
  openPort: string;
  /** A function that says whether the document has tools, without a look at its registry. */
  hasTools: string;
  /** A function that gives the document's `UncaughtErrors`. */
  uncaughtErrors: string;
}

/** Wraps the injected bundle, and the scripts of --inject, for each of their uses. */
export function buildPageScripts(options: PageScriptOptions): PageScripts {
  const { legacyAlias = true, inject = [], diagnoses = false, intercepts } = options;
  const bundle = readFileSync(packageFilePath('dist/injected.js'), 'utf8');
  const key = JSON.stringify(randomUUID());
  const withBundle = (body: string): string =>
    wrapWithPristineGlobals(`${bundle}\nconst pagewire = injected.firstCopy(${key}); ${body}`);
  const users = inject.map(
    ({ pattern, source }) => `if (${pattern}.test(location.href)) (async () => {\n${source}\n})();`,
  );
  const intercept = intercepts ? 'pagewire.intercept();' : '';
  return {
    early: [withBundle(intercept + (legacyAlias ? 'pagewire.addToPage();' : '')), ...users],
    late: users,
    hasTools: `function () { return ${withBundle('return pagewire.hasTools();')}; }`,
    uncaughtErrors: `function () { return ${withBundle('return pagewire.uncaughtErrors();')}; }`,
    openPort: `function () { return ${withBundle(`${intercept} return pagewire.openPort(${diagnoses});`)}; }`,
  };
}
