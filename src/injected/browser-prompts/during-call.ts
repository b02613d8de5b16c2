// In a tab without a debugger, the page itself keeps a tool from opening the print dialog, and notes what it asks for.
import { describeBrowserPrompt } from '../../core/browser-prompt-notes.js';
import type { BrowserPrompt } from '../../core/browser-prompts.js';
import { withNotes } from '../../core/outcome.js';
import type { Outcome } from '../../core/tool.js';
import { attempt } from '../../util/ignore.js';
import type { Untyped } from '../registry/dialects.js';
import { proxyBrowserPrompts } from './proxies.js';

/** What has been asked for during each running call. */
const calls = new Set<Set<BrowserPrompt>>();
const restores: (() => void)[] = [];

/** Runs a tool call with the proxies in place, and adds their notes to its outcome. */
export async function noteBrowserPromptsDuring(call: () => Promise<Outcome>): Promise<Outcome> {
  const prompts = new Set<BrowserPrompt>();
  if (calls.add(prompts).size === 1) {
    addProxies(window);
    document.addEventListener('load', onLoad, true);
  }
  try {
    const outcome = await call();
    const notes = [...prompts].flatMap((prompt) => describeBrowserPrompt(prompt, false) ?? []);
    return notes.length ? withNotes(outcome, notes) : outcome;
  } finally {
    calls.delete(prompts);
    if (!calls.size) {
      document.removeEventListener('load', onLoad, true);
      for (const restore of restores.splice(0).reverse()) attempt(restore);
    }
  }
}

function onLoad({ target }: Untyped): void {
  if (target.contentDocument) addProxies(target.contentWindow);
}

function addProxies(view: Window): void {
  const restore = attempt(() =>
    proxyBrowserPrompts(view, {
      // A call gives a page no user activation, so what has one follows from the person's click.
      isActive: () => calls.size > 0 && !navigator.userActivation.isActive,
      isUnattended: false,
      report(prompt) {
        for (const prompts of calls) prompts.add(prompt);
      },
    }),
  );
  if (restore) restores.push(restore);
}
