// Gives the places in errors' texts as places in the original source. Only the debugger knows the source map of the script
// that really runs: the server may have a later version of it by now, and a script from `eval` has no address to ask.
import {
  findPositions,
  formatPosition,
  MAX_SOURCE_MAP_MS,
  MAX_SOURCE_MAP_SIZE,
  MAX_SOURCE_MAPS,
  replacePositions,
  type SourcePosition,
} from '../../../core/source-maps.js';
import { withoutLibraryCalls } from '../../../core/stack-trace.js';
import { escapeControlCharacters } from '../../../util/control-characters.js';
import { evictOldest } from '../../../util/evict-oldest.js';
import { ignore } from '../../../util/ignore.js';
import { isLoopbackOrigin, webOriginOf } from '../../../util/origin.js';
import { truncate } from '../../../util/text.js';
import { withTimeout } from '../../../util/timeout.js';
import type { CdpFrame } from '../frame.js';
import { functionWithBundle, WORLD_NAME } from '../page-driver/isolated-world.js';
import { noteSourceMapRequest } from './requested-maps.js';

const MAX_SOURCE_NAME_LENGTH = 300;
const MAX_REMEMBERED = 500;
/** A download ends before the wait for it does, so that a server which never answers is not asked again. */
const DOWNLOAD_SHARE = 0.8;

/** What is known of one document, so that an error which comes at every step is looked up once. */
interface KnownPositions {
  /** The addresses of scripts that have no usable source map. */
  unmapped: Set<string>;
  originals: Map<string, string>;
}

const documents = new WeakMap<CdpFrame, KnownPositions>();

function knownOf(frame: CdpFrame): KnownPositions {
  const known = documents.get(frame) ?? { unmapped: new Set(), originals: new Map() };
  documents.set(frame, known);
  return known;
}

/** The texts, with each position replaced that a source map of this document explains in time. It never fails. */
export async function withOriginalPositions(frame: CdpFrame, texts: readonly string[]): Promise<string[]> {
  const originals = new Map(knownOf(frame).originals);
  const byScript = new Map<string, SourcePosition[]>();
  // The first and the latest errors are the ones that an answer has room for.
  for (const position of [...texts.slice(0, 1), ...texts.slice(1).reverse()].flatMap(findPositions)) {
    const { url } = position;
    if (originals.has(formatPosition(position))) continue;
    if (!byScript.has(url) && byScript.size < MAX_SOURCE_MAPS && mayHaveMap(frame, url)) byScript.set(url, []);
    byScript.get(url)?.push(position);
  }
  if (byScript.size) await withTimeout(MAX_SOURCE_MAP_MS, traceAll(frame, byScript, originals).catch(ignore()));
  // In a bundle, only the source map shows which calls are a library's.
  return texts.map((text) => withoutLibraryCalls(replacePositions(text, originals).split('\n')).join('\n'));
}

/** A development server often has another port than the page. Other sites' scripts are not the developer's to mend. */
function mayHaveMap(frame: CdpFrame, scriptUrl: string): boolean {
  const [own, origin] = [webOriginOf(frame.facts.origin), webOriginOf(scriptUrl)];
  if (!own || knownOf(frame).unmapped.has(scriptUrl)) return false;
  return !origin || origin === own || (isLoopbackOrigin(own) && isLoopbackOrigin(origin));
}

async function traceAll(
  frame: CdpFrame,
  byScript: Map<string, SourcePosition[]>,
  originals: Map<string, string>,
): Promise<void> {
  const mapUrls = await findMapUrls(frame, byScript);
  const known = knownOf(frame);
  const tracing = [...byScript].map(async ([scriptUrl, positions]) => {
    const [mapUrl, ...others] = mapUrls.get(scriptUrl) ?? [];
    // Hot reloading has left several scripts with this address, and a stack trace does not say which it means.
    if (others.length) return;
    const traced = mapUrl && (await trace(frame, scriptUrl, mapUrl, positions));
    if (!traced) return evictOldest(known.unmapped.add(scriptUrl), MAX_REMEMBERED);
    for (const [index, position] of positions.entries()) {
      const [key, original] = [formatPosition(position), traced[index]];
      const text = original ? formatOriginal(original, frame.facts.origin) : key;
      originals.set(key, text);
      // A script from `eval` keeps its address over a hot reload.
      if (webOriginOf(scriptUrl)) evictOldest(known.originals.set(key, text), MAX_REMEMBERED);
    }
  });
  await Promise.all(tracing.map((each) => each.catch(ignore())));
}

/** Enabling the debugger announces every script. It is disabled at once, so that no `debugger` statement stops the page. */
async function findMapUrls(
  { frameId, target: { session } }: CdpFrame,
  wanted: ReadonlyMap<string, unknown>,
): Promise<Map<string, Set<string>>> {
  const mapUrls = new Map<string, Set<string>>();
  const stop = session.onUnfiltered('Debugger.scriptParsed', (script) => {
    const { url, sourceMapURL = '', startLine, startColumn, executionContextAuxData } = script;
    // The positions of a script inside HTML count from the start of the document.
    if (!wanted.has(url) || executionContextAuxData?.frameId !== frameId || startLine || startColumn) return;
    mapUrls.set(url, (mapUrls.get(url) ?? new Set<string>()).add(sourceMapURL));
  });
  await Promise.all([session.sendMayFail('Debugger.enable', {}), session.sendMayFail('Debugger.disable')]);
  stop();
  return mapUrls;
}

/** Resolves to nothing where the map is elsewhere, missing, too large or malformed. */
async function trace(
  { frameId, facts, target: { session } }: CdpFrame,
  scriptUrl: string,
  given: string,
  positions: SourcePosition[],
): Promise<(SourcePosition | null)[] | undefined> {
  const isInline = given.startsWith('data:');
  const mapUrl =
    isInline || !URL.canParse(given, scriptUrl) ? given : new URL(given, scriptUrl).href.replace(/#.*/s, '');
  if (isInline ? mapUrl.length > MAX_SOURCE_MAP_SIZE : !mapUrl.startsWith(`${facts.origin}/`)) return undefined;
  if (!isInline) noteSourceMapRequest(session, mapUrl);
  const { executionContextId } = await session.send('Page.createIsolatedWorld', { frameId, worldName: WORLD_NAME });
  const timeoutMs = Math.round(DOWNLOAD_SHARE * MAX_SOURCE_MAP_MS);
  const { result, exceptionDetails } = await session.send('Runtime.callFunctionOn', {
    executionContextId,
    functionDeclaration: functionWithBundle('source-maps', 'return bundle.trace(arguments[0]);'),
    arguments: [{ value: { mapUrl, scriptUrl, positions, maxSize: MAX_SOURCE_MAP_SIZE, timeoutMs } }],
    awaitPromise: true,
    returnByValue: true,
  });
  return exceptionDetails ? undefined : result.value;
}

/** A file of the page's origin goes by its path, which tends to be the one in the project. */
function formatOriginal(original: SourcePosition, origin: string): string {
  const path = original.url.startsWith(`${origin}/`) ? original.url.slice(origin.length + 1) : original.url;
  const url = escapeControlCharacters(truncate(path, MAX_SOURCE_NAME_LENGTH)).replaceAll('\n', ' ');
  return formatPosition({ ...original, url });
}
