// Collects the likely reasons why a document has no tools.

import type { ToolListFault } from '../../core/tool.js';
import { errorMessage } from '../../util/error-message.js';
import { attempt } from '../../util/ignore.js';
import { nativeRegistry } from './dialects.js';
import { rejectedRegistrations } from './interceptor.js';

const MAX_KEPT_ERRORS = 3;
const MAX_ERROR_LENGTH = 300;
const COMPILED_FILE = /\.(jsx|tsx?|vue|svelte)(\?|$)/;

/** The page's first errors, which tend to be the cause of the later ones. */
const errors = new Set<string>();

/** Starts recording script errors for `explainMissingTools`. It sees only the scripts that run after this call. */
export function watchScriptErrors(): void {
  addEventListener('error', onError, true);
  addEventListener('unhandledrejection', onRejection);
}

function onError(event: Event): void {
  const { target, message, filename, lineno } = event as ErrorEvent;
  if (target instanceof HTMLScriptElement) recordError(describeUnloadedScript(target));
  if (!(event instanceof ErrorEvent) || !event.isTrusted) return;
  const place = lineno ? describePlace(filename, lineno) : 'in a script of another origin';
  recordError(`A script of the page failed: ${message.slice(0, MAX_ERROR_LENGTH)} (${place})`);
}

/** A development server sends other lines than a file has, under the file's own name. The console has the source's. */
function describePlace(url: string, line: number): string {
  const file = url.slice(0, 200);
  if (COMPILED_FILE.test(url)) return `in ${file}`;
  return `${file}:${line}${url === location.href ? '' : ', as the server sent it'}`;
}

/** A module fails with any one of its imports, and the event does not say with which. */
function describeUnloadedScript({ src, type }: HTMLScriptElement): string {
  const sentence = (url: string): string =>
    `The script ${url.slice(0, MAX_ERROR_LENGTH) || 'in the HTML'} did not load`;
  if (type !== 'module') return `${sentence(src)}.`;
  const refused = (performance.getEntriesByType('resource') as PerformanceResourceTiming[]).findLast(
    ({ initiatorType, responseStatus }) => initiatorType === 'script' && responseStatus >= 400,
  );
  return refused
    ? `${sentence(refused.name)}: its server answered ${refused.responseStatus}.`
    : `${sentence(src)}, or a module that it imports did not.`;
}

function onRejection({ reason }: PromiseRejectionEvent): void {
  recordError(
    `A promise of the page was rejected, and nothing caught it: ${errorMessage(reason).slice(0, MAX_ERROR_LENGTH)}`,
  );
}

function recordError(text: string): void {
  if (errors.size < MAX_KEPT_ERRORS) errors.add(text);
}

/** The likely reasons why this document has no tools: a blocking header, rejected registrations and script errors. */
export function explainMissingTools(): ToolListFault[] {
  const isUnclustered = /^https?:/.test(location.protocol) && !originAgentCluster && attempt(nativeRegistry);
  const header =
    'The browser refuses tools here, because the site sends "Origin-Agent-Cluster: ?0". It has to drop that header.';
  const texts = [...(isUnclustered ? [header] : []), ...rejectedRegistrations().map(({ text }) => text), ...errors];
  return texts.map((text) => ({ kind: 'cause', text }));
}
