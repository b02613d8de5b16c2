import type { ExtensionServices } from '../../../protocol/extension-link.js';
import { ignore } from '../../../util/ignore.js';
import { matchPatternForOrigin } from '../../../util/origin.js';
import { readSessionValue, writeSessionValue } from './storage.js';

const SCRIPTS = [
  { id: 'page', js: ['page.js'], world: 'MAIN' },
  { id: 'bridge', js: ['bridge.js'], world: 'ISOLATED' },
] satisfies Partial<chrome.scripting.RegisteredContentScript>[];

/** Has the content scripts run before the own scripts of these sites' new documents, and on no other site. */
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

/** For documents that came before their site was allowed, or before the extension was reloaded. */
export async function injectIntoOpenTabs(sites: string[]): Promise<void> {
  const last = await readSessionValue<string[]>('scripted');
  if (sites.every((origin) => last?.includes(origin))) return writeSessionValue('scripted', sites);
  // A tab that is frozen or held up by a dialog answers much later, and one that has closed never.
  for (const { id } of await chrome.tabs.query({ url: sites.map(matchPatternForOrigin), discarded: false }))
    injectIntoTab(id as number, sites).catch(ignore());
  await writeSessionValue('scripted', sites);
}

export async function probeTabContent(tabId: number): ReturnType<ExtensionServices['probe']> {
  const asking = chrome.scripting.executeScript({ target: { tabId }, injectImmediately: true, func: () => origin });
  const [top] = await asking.catch(ignore([]));
  if (top) return top.result === 'null' ? 'sandboxed' : 'page';
  // The script is also refused to a worker that is being stopped. This throws then, so that the page is not blamed.
  await chrome.tabs.get(tabId);
  return 'error-page';
}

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
