import { join } from 'node:path';
import envPaths from 'env-paths';
import open from 'open';
import { beforeExit } from '../cli/exit.js';
import type { BrowserFlags } from '../cli/flags/browser.js';
import type { PlaygroundFlags } from '../cli/flags/playground.js';
import { warn } from '../cli/terminal.js';
import { hasDisplay, type LaunchedBrowser, launchBrowser } from '../sources/cdp/launch.js';

export interface PlaygroundBrowser {
  /** Nobody is there to open a tab, so pagewire does whenever there is none. */
  readonly isUnattended: boolean;
  /** Says whether a tab is to be expected. */
  open(url: string): Promise<boolean>;
}

/** The person's own browser, unless the flags describe another. */
export function playgroundBrowser(flags: BrowserFlags & PlaygroundFlags & { port: number }): PlaygroundBrowser {
  if (flags.open === false) return { isUnattended: false, open: async () => false };
  if (!flags.headless && !flags.browser && !flags.profile && !flags.browserArg)
    return { isUnattended: false, open: openInUsersBrowser };
  const isUnattended = Boolean(flags.headless) || !hasDisplay();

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
  const tellWhatToDo = (): void => warn(`If no browser opened, open ${url} yourself, or add --headless.`);
  const opener = await open(url).catch(tellWhatToDo);
  opener?.once('error', tellWhatToDo).once('exit', (code) => code && tellWhatToDo());
  return Boolean(opener) && hasDisplay();
}
