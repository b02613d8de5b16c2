import { join } from 'node:path';
import open from 'open';
import type { CdpConnection } from '../drivers/cdp/connection.js';
import { persistentProfilePath } from '../sources/browser/data-folder.js';
import { findBrowser } from '../sources/browser/find-browser.js';
import { hasDisplay, type LaunchedBrowser, launchBrowser } from '../sources/browser/launch.js';
import { ignore } from '../util/ignore.js';
import type { HostContext } from './host-context.js';

/** The browser in which the playground's tabs are opened: the person's own, or one that pagewire launches. */
export interface PlaygroundBrowser {
  /** No person is there to open a tab, so pagewire opens one whenever there is none. */
  readonly isUnattended: boolean;
  /** Opens a tab. Resolves to whether one can be expected to connect. */
  open(siteId?: string): Promise<boolean>;
  /** The CDP connection. Absent for the person's own browser, and until a launched one has started. */
  connection(): Promise<CdpConnection | undefined>;
}

/**
 * Makes links that authorize a browser. Other users can read a command line, so only a link with a one-time code may go
 * on one.
 */
export interface PlaygroundLinks {
  withToken(siteId?: string): string;
  withCode(siteId?: string): string;
}

/** Passed in place of the first tab's URL, which holds the token and so goes over the debugging pipe. */
const NO_FIRST_TAB = '--no-startup-window';

/** Uses the person's own browser, unless the options describe one to launch. */
export function createPlaygroundBrowser(
  { options: given, port, warn, onClose }: HostContext,
  links: PlaygroundLinks,
): PlaygroundBrowser {
  const usersBrowser = { isUnattended: false, connection: async () => undefined };
  if (given.playground?.open === false) return { ...usersBrowser, open: async () => false };
  if (!given.headless && !given.browser && !given.profile && !given.browserArgs)
    return { ...usersBrowser, open: (siteId) => openInUsersBrowser(links, siteId, warn) };
  const isUnattended = Boolean(given.headless) || !hasDisplay();

  async function findProfile(): Promise<string | undefined> {
    // The browser for other pages uses --profile itself, and two browsers can't share a folder. The default profile is
    // for one port, since storage belongs to a port.
    if (given.profile) return join(given.profile, 'playground');
    return port ? persistentProfilePath(findBrowser(given.browser), `playground-${port}`) : undefined;
  }

  const options = {
    headless: isUnattended,
    browser: given.browser,
    browserArgs: [
      '--disable-popup-blocking',
      '--password-store=basic',
      '--use-mock-keychain',
      ...(given.browserArgs ?? []),
    ],
    ignoreHttpsErrors: given.ignoreHttpsErrors,
  };
  let launched: Promise<LaunchedBrowser> | undefined;
  const close = async (): Promise<void> => (await launched?.catch(ignore()))?.close();
  const connection = async (): Promise<CdpConnection | undefined> => (await launched?.catch(ignore()))?.connection;
  let isClosed = false;
  onClose(() => {
    isClosed = true;
    return close();
  });
  return {
    isUnattended,
    connection,
    async open(siteId) {
      const url = links.withToken(siteId) + (isUnattended ? '&dialogs=no' : '');
      const openTab = async (browser?: CdpConnection): Promise<boolean> =>
        Boolean(await browser?.root.sendMayFail('Target.createTarget', { url }));
      if (await openTab(await connection())) return true;
      await close();
      if (isClosed) return false;
      launched = findProfile().then((profile) => launchBrowser({ ...options, profile }, NO_FIRST_TAB));
      return openTab((await launched).connection);
    },
  };
}

async function openInUsersBrowser(
  links: PlaygroundLinks,
  siteId: string | undefined,
  warn: HostContext['warn'],
): Promise<boolean> {
  const tellWhatToDo = (): void =>
    warn(`If no browser opened, open ${links.withToken(siteId)} yourself, or add --headless.`);
  const opener = await open(links.withCode(siteId)).catch(tellWhatToDo);
  opener?.once('error', tellWhatToDo).once('exit', (code) => code && tellWhatToDo());
  return Boolean(opener) && hasDisplay();
}
