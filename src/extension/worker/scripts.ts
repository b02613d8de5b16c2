import { patternOf } from '../../core/origin.js';

const SCRIPTS = [
  { id: 'page', js: ['page.js'], world: 'MAIN' },
  { id: 'bridge', js: ['bridge.js'], world: 'ISOLATED' },
] satisfies Partial<chrome.scripting.RegisteredContentScript>[];

/** Has the content scripts run on these sites and on no other: in new documents before their own scripts, and in open ones now. */
export async function runScriptsOn(sites: string[]): Promise<void> {
  const matches = sites.map(patternOf);
  const [registered] = await chrome.scripting.getRegisteredContentScripts();
  const manner = { matches, runAt: 'document_start', allFrames: true, matchOriginAsFallback: true } as const;
  const scripts = SCRIPTS.map((script) => ({ ...script, ...manner }));
  if (registered?.matches?.toSorted().join() === matches.toSorted().join()) return;
  if (!sites.length) return chrome.scripting.unregisterContentScripts();
  await (registered
    ? chrome.scripting.updateContentScripts(scripts)
    : chrome.scripting.registerContentScripts(scripts));
  // A tab that is frozen or held up by a dialog answers much later, and one that has closed never.
  for (const { id } of await chrome.tabs.query({ url: matches, discarded: false }))
    runInTab(id as number, sites).catch(() => {});
}

async function runInTab(tabId: number, sites: string[]): Promise<void> {
  const frames = await chrome.scripting.executeScript({
    target: { tabId, allFrames: true },
    injectImmediately: true,
    func: () => origin,
  });
  for (const { documentId, result } of frames) {
    if (!sites.includes(result ?? '')) continue;
    const target = { tabId, documentIds: [documentId] };
    for (const { js: files, world } of SCRIPTS)
      chrome.scripting.executeScript({ target, files, world, injectImmediately: true }).catch(() => {});
  }
}
