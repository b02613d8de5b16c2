import { beforeExit } from '../cli/exit.js';
import type { BrowserFlags } from '../cli/flags/browser.js';
import { type PolicyFlags, policyOf } from '../cli/flags/policy.js';
import { warn } from '../cli/terminal.js';
import { messageOf, PagewireError } from '../core/errors.js';
import { Consents } from '../hub/consents.js';
import { Merge, type Page, type PageOpener } from '../hub/directory.js';
import { Guard } from '../hub/hub.js';
import { interrupt } from '../node/interrupt.js';
import { Browsers } from '../sources/cdp/browsers.js';
import type { ScriptOptions } from '../sources/cdp/page-scripts.js';
import { readUrl, readUrlOrFile } from '../sources/cdp/url.js';

export interface Bridge {
  merge: Merge;
  guard: Guard;
  browsers: Browsers;
  /** Opens pages for agents, within the policy. */
  opener: PageOpener;
  consents: Consents;
}

/** Wires the parts together from the flags. No browser starts until a page is opened. */
export function createBridge(flags: BrowserFlags & PolicyFlags, scripts: ScriptOptions = {}): Bridge {
  if (flags.cdp && flags.profile) {
    throw new PagewireError(
      'invalid_input',
      '--cdp attaches to a browser that has its own profile. Leave out --profile.',
    );
  }
  const merge = new Merge();
  const consents = new Consents();
  const timeoutMs = flags.timeout && flags.timeout * 1000;
  const guard = new Guard(merge, { timeoutMs, interrupt, policy: policyOf(flags), consents });
  const { headless, browser, profile, cdp, legacyAlias, inject } = flags;
  const browsers = new Browsers(merge, {
    headless,
    browser,
    profile,
    cdp,
    legacyAlias,
    ...scripts,
    keepsHints: flags.confirm === 'consequential',
    inject,
    browserArgs: flags.browserArg,
    cdpHeaders: flags.cdpHeader,
    allowSchemes: flags.allowScheme,
    warn,
  });
  beforeExit(() => browsers.close());
  const opener: PageOpener = {
    open: (typed, signal) => guard.open(readUrl(typed).href, () => browsers.open(typed, signal)),
    reconnect: () => browsers.reconnect(),
  };
  return { merge, guard, browsers, opener, consents };
}

/** Opens the one page that a command is about. */
export function openPage({ browsers }: Bridge, typed: string): Promise<Page> {
  return browsers.openTrusted(readUrlOrFile(typed));
}

/** Attaches, and opens a server's first pages in order. One that fails is reported, and the server goes on. */
export function openFirstPages({ browsers }: Bridge, typed: readonly string[]): Promise<void> {
  const urls = typed.map(readUrlOrFile);
  return browsers.reconnect().then(async () => {
    for (const url of urls) await browsers.openTrusted(url).catch((error) => warn(messageOf(error)));
  });
}

/** Resolves as soon as `isThere` holds, or after `seconds`: some pages register their tools after they have loaded. */
export function waitForTools({ merge }: Bridge, seconds: number, isThere: () => boolean): Promise<void> {
  return new Promise((resolve) => {
    const finish = (): void => {
      clearTimeout(timer);
      stopListening();
      resolve();
    };
    const timer = setTimeout(finish, seconds * 1000);
    const stopListening = merge.onChange(() => isThere() && finish());
    if (isThere()) finish();
  });
}
