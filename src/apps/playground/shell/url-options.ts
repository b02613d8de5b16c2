import { errorMessage } from '../../../util/error-message.js';
import { isObject, type JsonObject, parseExactJson } from '../../../util/json.js';
import { decodeUtf8 } from '../../../util/utf8.js';

const BLUEPRINT_URL = 'blueprint-url';

/** What a playground tab's URL asks for. */
export interface UrlOptions {
  /** Present only where the URL opts in to an agent. */
  relayPort?: number;
  siteId?: string;
  /** The page to show, as a path within the site. */
  path?: string;
  allowDialogs: boolean;
  /** Reads the Blueprint that the URL holds or names. */
  blueprint?(): Promise<JsonObject>;
}

/** Parses the query and the fragment of a playground tab's URL. */
export function readUrlOptions(url: URL): UrlOptions {
  const option = (name: string): string | undefined => url.searchParams.get(name)?.trim().toLowerCase();
  const address = url.searchParams.get(BLUEPRINT_URL);
  const inline = url.hash.slice(1);
  return {
    relayPort: option('mcp') === 'yes' ? Number(option('mcp-port') ?? url.port) : undefined,
    siteId: option('site'),
    path: url.searchParams.get('path') ?? undefined,
    allowDialogs: option('dialogs') !== 'no',
    blueprint: address || inline ? () => readBlueprint(address, inline) : undefined,
  };
}

/**
 * Fetches the Blueprint at `address`, or decodes the URL's fragment: JSON, plain or in base64, as WordPress Playground
 * takes it.
 */
async function readBlueprint(address: string | null, inline: string): Promise<JsonObject> {
  const fragment = decodeURIComponent(inline).trim();
  const source = address ?? `data:${fragment.startsWith('{') ? `,${inline}` : `;base64,${fragment}`}`;
  try {
    const text = decodeUtf8(new Uint8Array(await (await fetch(source)).arrayBuffer()), 'It', 'Save it as UTF-8.');
    const blueprint = parseExactJson(text);
    if (isObject(blueprint)) return blueprint;
    throw new Error('It is another kind of value.');
  } catch (cause) {
    throw new Error(`The Blueprint in the URL could not be read as a JSON object. ${errorMessage(cause)}`);
  }
}

/** The URL of a playground tab that shows the site, with this tab's options for connecting. */
export function tabUrl(siteId?: string): string {
  const url = new URL(location.href);
  url.hash = '';
  for (const name of [BLUEPRINT_URL, 'site', 'path']) url.searchParams.delete(name);
  if (siteId) url.searchParams.set('site', siteId);
  return url.href;
}

/** Like `tabUrl`, and also names the page within the site. */
export function tabUrlWithPath(siteId: string | undefined, path: string): string {
  const isWorthNaming = siteId && path && path !== '/';
  return tabUrl(siteId) + (isWorthNaming ? `&path=${encodeURIComponent(path).replaceAll('%2F', '/')}` : '');
}
