// Answers the requests of WordPress's documents, by passing each to the tab that runs its site.

import {
  addSiteScope,
  IN_SITE_SCRIPT,
  SITE_SCRIPTS,
  siteIdOfUrl,
  siteScopeOf,
} from '../../protocol/playground/paths.js';
import { errorMessage } from '../../util/error-message.js';
import { REDIRECT_STATUSES } from '../../util/redirects.js';
import { sleep } from '../../util/waiting.js';
import { findRunningSite, type RunningSite } from './sites/site.js';
import type { HttpResponse } from './worker/protocol.js';

interface FetchEvent {
  request: Request;
  respondWith(response: Promise<Response>): void;
}

declare const self: {
  skipWaiting(): void;
  addEventListener(type: 'install' | 'fetch', listener: (event: FetchEvent) => void): void;
};

const NULL_BODY_STATUSES = [204, 205, 304];
/** The isolation headers would cut the shell off from the frame, and the length is wrong once a script is injected. */
const DROPPED_HEADERS = ['document-isolation-policy', 'cross-origin-embedder-policy', 'content-length'];
/**
 * Finds where the block editor makes its canvas. That is a blob: frame, which no service worker controls, so the script
 * is rewritten to load it from an address within the site.
 */
const CANVAS = /URL\.createObjectURL\(\s*new (window\.)?Blob\(\s*\[[^\]]*\],\s*\{\s*type:\s*["']text\/html/g;
const CANVAS_PATH = '/pagewire-editor-canvas';
/** What has to stay at the start of an HTML page: a byte order mark, and then comments and the doctype. */
const PROLOGUE = /^(ï»¿)?((\s|<!--((?!-->).)*-->|<\?xml[^>]*>)*<!doctype[^>]*>)?/is;
const MAX_PROLOGUE_SIZE = 1024;
/** How to wait for a site. When the tab that runs a saved site closes, another tab takes a moment to take it over. */
const TAKEOVER = { tries: 30, gapMs: 100 };

self.addEventListener('install', () => self.skipWaiting());

self.addEventListener('fetch', (event) => {
  const { request } = event;
  const { origin, pathname } = new URL(request.url);
  if (origin !== location.origin || SITE_SCRIPTS.includes(pathname)) return;
  const named = siteIdOfUrl(request.url);
  // A plugin may ask for /wp-json/, as if its site were at the root.
  const siteId = named ?? siteIdOfUrl(request.referrer);
  if (!siteId) return;
  const url = addSiteScope(siteId, request.url);
  if (!named && request.mode === 'navigate') event.respondWith(Promise.resolve(Response.redirect(url, 307)));
  else event.respondWith(handleRequest(siteId, url, request).catch((cause) => plainText(502, errorMessage(cause))));
});

async function handleRequest(siteId: string, url: URL, request: Request): Promise<Response> {
  const canvas = siteScopeOf(siteId) + CANVAS_PATH;
  if (url.pathname === canvas && url.search.startsWith('?blob:')) {
    const page = await (await fetch(url.search.slice(1))).arrayBuffer();
    return new Response(withInSiteScript(new Uint8Array(page)), {
      headers: { 'content-type': 'text/html; charset=utf-8' },
    });
  }
  const site = await waitForSite(siteId);
  if (!site) return plainText(404, 'This site is not open in any tab of the playground.');
  const { method, referrer } = request;
  const headers = { 'user-agent': navigator.userAgent, ...Object.fromEntries(request.headers) };
  const response = await site.request({
    url: url.href,
    method,
    headers: URL.canParse(referrer) ? { ...headers, referer: referrer } : headers,
    body: ['GET', 'HEAD'].includes(method) ? undefined : new Uint8Array(await request.arrayBuffer()),
  });

  const [next] = response.headers.location ?? [];
  if (next && REDIRECT_STATUSES.includes(response.status))
    return Response.redirect(addSiteScope(siteId, new URL(next, url).href), response.status);
  if (request.mode === 'navigate' && isHtmlPage(response))
    return toResponse({ ...response, body: withInSiteScript(response.body) });
  if (!/\/block-editor(\/index)?(\.min)?\.js$/.test(url.pathname)) return toResponse(response);
  const script = new TextDecoder().decode(response.body).replace(CANVAS, `"${canvas}?"+$&`);
  return toResponse({ ...response, body: new TextEncoder().encode(script) });
}

function isHtmlPage({ headers }: HttpResponse): boolean {
  const isDownload = /^\s*attachment/i.test(headers['content-disposition']?.[0] ?? '');
  return /^text\/html/i.test(headers['content-type']?.[0] ?? '') && !isDownload;
}

/** Injects in-site.js before every script of the page, but after the doctype, which counts only at the very start. */
function withInSiteScript(page: Uint8Array): Uint8Array<ArrayBuffer> {
  const start = new TextDecoder('latin1').decode(page.subarray(0, MAX_PROLOGUE_SIZE));
  const at = PROLOGUE.exec(start)?.[0].length ?? 0;
  const tag = new TextEncoder().encode(`<script src="${IN_SITE_SCRIPT}"></script>`);
  const whole = new Uint8Array(page.length + tag.length);
  whole.set(page.subarray(0, at));
  whole.set(tag, at);
  whole.set(page.subarray(at), at + tag.length);
  return whole;
}

async function waitForSite(siteId: string): Promise<RunningSite | undefined> {
  for (let tries = TAKEOVER.tries; tries; tries--) {
    const site = await findRunningSite(siteId);
    if (site) return site;
    await sleep(TAKEOVER.gapMs);
  }
  return undefined;
}

function toResponse({ status, headers, body }: HttpResponse): Response {
  const kept = Object.entries(headers)
    .filter(([name]) => /^[\w-]+$/.test(name) && !DROPPED_HEADERS.includes(name))
    .flatMap(([name, values]) => values.map((value): [string, string] => [name, value.replace(/[^ -~]/gu, encodeURI)]));
  return new Response(NULL_BODY_STATUSES.includes(status) ? null : body, { status, headers: kept });
}

function plainText(status: number, text: string): Response {
  return new Response(text, { status, headers: { 'content-type': 'text/plain; charset=utf-8' } });
}
