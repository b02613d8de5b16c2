// Entry of the bundle that reads a source map. It runs in the isolated world, so a map that is slow to parse holds up only
// its own page, and the browser itself keeps the request within the page's origin.
import { FlattenMap, originalPositionFor } from '@jridgewell/trace-mapping';
import type { SourcePosition } from '../../core/source-maps.js';

export interface SourceMapRequest {
  /** A `data:` address, or one of the document's origin. */
  mapUrl: string;
  scriptUrl: string;
  positions: SourcePosition[];
  maxSize: number;
  timeoutMs: number;
}

/** The original place of each position, or null where the map has none. Rejects if the map can't be had or read. */
export async function trace(request: SourceMapRequest): Promise<(SourcePosition | null)[]> {
  const { mapUrl, scriptUrl, positions } = request;
  const isInline = mapUrl.startsWith('data:');
  const json = isInline ? decodeDataUrl(mapUrl) : await download(request);
  // A server may put this line first, so that no other site can load the map as a script.
  const map = new FlattenMap(json.replace(/^\)\]\}.*/, ''), isInline ? scriptUrl : mapUrl);
  return positions.map((position) => {
    const { source, line, column } = originalPositionFor(map, { line: position.line, column: position.column - 1 });
    return source ? { url: source, line, column: column + 1 } : null;
  });
}

/** `fetch` would need the consent of the page's Content Security Policy. */
function decodeDataUrl(url: string): string {
  const start = url.indexOf(',') + 1;
  const data = url.slice(start);
  if (!url.slice(0, start).endsWith(';base64,')) return decodeURIComponent(data);
  const binary = atob(data);
  const bytes = new Uint8Array(binary.length).map((_, index) => binary.charCodeAt(index));
  return new TextDecoder().decode(bytes);
}

async function download({ mapUrl, maxSize, timeoutMs }: SourceMapRequest): Promise<string> {
  const signal = AbortSignal.timeout(timeoutMs);
  const { ok, body } = await fetch(mapUrl, { mode: 'same-origin', redirect: 'error', credentials: 'omit', signal });
  if (!ok || !body) throw new Error('The server has no source map there.');
  let size = 0;
  const limit = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, output) {
      size += chunk.length;
      if (size > maxSize) throw new Error('The source map is too large.');
      output.enqueue(chunk);
    },
  });
  return new Response(body.pipeThrough(limit)).text();
}
