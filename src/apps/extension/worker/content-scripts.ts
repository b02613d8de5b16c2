import type { ExtensionServices } from '../../../protocol/extension-link.js';
import { ignore } from '../../../util/ignore.js';
import { matchPatternForOrigin } from '../../../util/origin.js';
import { readSessionValue, writeSessionValue } from './storage.js';

const SCRIPTS = [
  { id: 'page', js: ['page.js'], world: 'MAIN' },
  { id: 'bridge', js: ['bridge.js'], world: 'ISOLATED' },
] satisfies Partial<chrome.scripting.RegisteredContentScript>[];

/** Registers the content scripts for exactly these sites, to run in each new document before its own scripts. */
export async function registerContentScripts(sites: string[]): Promise<void> {
  const matches = sites.map(matchPatternForOrigin);
  const [registered] = await chrome.scripting.getRegisteredContentScripts();
  const options = { matches, runAt: 'document_start', allFrames: true, matchOriginAsFallback: true } as const;
  const scripts = SCRIPTS.map((script) => ({ ...script, ...options }));
  if (registered?.matches?.toSorted().join() === matches.toSorted().join()) return;
  if (!sites.length) return chrome.scripting.unregisterContentScripts();
  await (registered
    ? chrome.scripting.updateContentScripts(scripts)
    : chrome.scripting.registerContentScripts(scripts));
}

/**
 * Injects the content scripts into documents that loaded before their site was allowed, or before the extension was
 * reloaded.
 */
export async function injectIntoOpenTabs(sites: string[]): Promise<void> {
  const last = await readSessionValue<string[]>('scripted');
  if (sites.every((origin) => last?.includes(origin))) return writeSessionValue('scripted', sites);
  // Not awaited: a tab that is frozen or blocked by a dialog answers much later, and a closed one never does.
  for (const { id } of await chrome.tabs.query({ url: sites.map(matchPatternForOrigin), discarded: false }))
    injectIntoTab(id as number, sites).catch(ignore());
  await writeSessionValue('scripted', sites);
}

/**
 * Runs a script in a tab to find out whether it shows an ordinary page, a sandboxed page or the browser's error page.
 */
export async function probeTabContent(tabId: number): ReturnType<ExtensionServices['probe']> {
  const asking = chrome.scripting.executeScript({ target: { tabId }, injectImmediately: true, func: () => origin });
  const [top] = await asking.catch(ignore([]));
  if (top) return top.result === 'null' ? 'sandboxed' : 'page';
  // Injection also fails while the service worker is stopping. This call throws then, so that no error page is reported
  // by mistake.
  await chrome.tabs.get(tabId);
  return 'error-page';
}

/** Injects the content scripts into those frames of a tab that are on one of the sites. */
export async function injectIntoTab(tabId: number, sites: string[]): Promise<void> {
  const frames = await chrome.scripting.executeScript({
    target: { tabId, allFrames: true },
    injectImmediately: true,
    func: () => origin,
  });
  for (const { documentId, result } of frames) {
    if (!sites.includes(result ?? '')) continue;
    const target = { tabId, documentIds: [documentId] };
    for (const { js: files, world } of SCRIPTS)
      chrome.scripting.executeScript({ target, files, world, injectImmediately: true }).catch(ignore());
  }
}
