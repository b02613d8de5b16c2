import { ignore } from '../../../util/ignore.js';
import { createThrottledTask } from '../../../util/throttled-task.js';
import type { WorkerState } from './agent-link.js';

const MAX_BADGE_COUNT = 999;

/** Shows each tab's number of tools as a badge on the extension's toolbar button. */
export function keepBadgesUpdated({ sites, tabs, documents }: WorkerState): void {
  let marked = new Set<number>();
  const { request } = createThrottledTask(() => {
    const { isPaused } = sites.choices;
    const counts = new Map([...marked, ...tabs.all.keys()].map((tabId) => [tabId, 0]));
    for (const { info, source } of documents.all) {
      const own = source?.tools().filter(({ mirrored }) => !mirrored) ?? [];
      counts.set(info.tabId, (counts.get(info.tabId) ?? 0) + own.length);
    }
    marked = new Set(tabs.all.keys());
    void chrome.action.setBadgeBackgroundColor({ color: isPaused ? '#5b6370' : '#2754d6' });
    void chrome.action.setBadgeTextColor({ color: '#ffffff' });
    void chrome.action.setTitle({ title: isPaused ? 'pagewire is paused' : 'pagewire' });
    for (const [tabId, count] of counts) {
      const text = isPaused && marked.has(tabId) ? 'off' : `${Math.min(count, MAX_BADGE_COUNT) || ''}`;
      chrome.action.setBadgeText({ tabId, text }).catch(ignore());
    }
  });
  // The browser clears a tab's badge at each navigation.
  for (const onChange of [sites.onChange, tabs.onChange, documents.onChange, documents.onToolsChange])
    onChange(request);
}
