import { join } from 'node:path';
import envPaths from 'env-paths';
import open from 'open';
import { hasDisplay, type LaunchedBrowser, launchBrowser } from '../browser/launch.js';
import { messageOf } from '../core/errors.js';
import { beforeExit } from './exit.js';
import type { BrowserFlags } from './flags.js';
import type { PlaygroundFlags } from './playground-flags.js';
import { warn } from './terminal.js';

export interface PlaygroundBrowser {
  /** Nobody is there to open a tab, so pagewire does whenever there is none. */
  readonly isUnattended: boolean;
  /** Says whether a tab is to be expected. */
  open(url: string): Promise<boolean>;
}

/** The person's own browser, unless the flags describe another or there is no display. */
export function playgroundBrowser(flags: BrowserFlags & PlaygroundFlags & { port: number }): PlaygroundBrowser {
  if (flags.open === false) return { isUnattended: false, open: async () => false };
  const isUnattended = Boolean(flags.headless) || !hasDisplay();
  if (!isUnattended && !flags.browser && !flags.profile && !flags.browserArg)
    return { isUnattended, open: openInUsersBrowser };

  // The browser for other pages has --profile itself, and two can't share a folder. Storage belongs to a port.
  const lasting = flags.port ? join(envPaths('pagewire', { suffix: '' }).data, `playground-${flags.port}`) : undefined;
  const options = {
    headless: isUnattended,
    browser: flags.browser,
    browserArgs: [
      '--disable-popup-blocking',
      '--password-store=basic',
      '--use-mock-keychain',
      ...(flags.browserArg ?? []),
    ],
    profile: flags.profile ? join(flags.profile, 'playground') : lasting,
  };
  let launched: Promise<LaunchedBrowser> | undefined;
  const close = async (): Promise<void> => (await launched?.catch(() => undefined))?.close();
  beforeExit(close);
  return {
    isUnattended,
    async open(url) {
      const link = isUnattended ? `${url}&dialogs=no` : url;
      if (await (await launched?.catch(() => undefined))?.connection.root.tell('Target.createTarget', { url: link }))
        return true;
      await close();
      launched = launchBrowser(options, link);
      return Boolean(await launched);
    },
  };
}

async function openInUsersBrowser(url: string): Promise<boolean> {
  try {
    (await open(url)).on('error', (cause) => warn(`No browser opened (${cause.message}). Open ${url}`));
    return true;
  } catch (cause) {
    warn(`No browser opened (${messageOf(cause)}). Open ${url}`);
    return false;
  }
}
