/** @jsxImportSource preact */

import { render } from 'preact';
import { SERVICE_WORKER_PATH } from '../../../protocol/playground/paths.js';
import { errorMessage } from '../../../util/error-message.js';
import { ignore } from '../../../util/ignore.js';
import { ignoreRepeatedPresses } from '../../shared/repeated-presses.js';
import { NoTokenError, takeCredentialsFromAddress } from '../auth.js';
import { fetchSettings } from '../server.js';
import { registerPlaygroundTools } from '../tools/register.js';
import { AgentCallList } from './call-list.js';
import { clearOrphanedStorage } from './orphaned-storage.js';
import { connectTabToRelay, showNoTokenNotice } from './relay.js';
import { PlaygroundTab } from './tab.js';
import { App } from './ui/app.js';
import { guardUnsavedWork } from './unsaved-work.js';
import { readUrlOptions, tabUrl, type UrlOptions } from './url-options.js';

const BLUEPRINT_REFUSED =
  'The Blueprint in the URL was refused: this tab connects to an agent, and a link from anyone could run code that the agent would trust. Save it as a file, and start pagewire with --blueprint <file>.';

/** Shows the site that the URL names, or a new one. A failure becomes a notice for the person and the agent. */
async function openFirstSite(tab: PlaygroundTab, { siteId, path, blueprint, relayPort }: UrlOptions): Promise<void> {
  const { notices } = tab;
  if (blueprint) history.replaceState(null, '', tabUrl(siteId));
  if (blueprint && relayPort !== undefined) notices.show({ topic: 'link', text: BLUEPRINT_REFUSED, isForAgent: true });
  else if (blueprint) {
    // Any site can link here, and a Blueprint's code could read the saved sites.
    const run = async (): Promise<unknown> => tab.createSite({ blueprint: await blueprint() });
    const text = 'This link holds a Blueprint. It can run any code here, so run it only if you trust the link.';
    notices.show({ topic: 'link', text, isPersistent: true, action: { label: 'Run it in a new site', run } });
  }
  try {
    await navigator.serviceWorker.register(SERVICE_WORKER_PATH);
    await navigator.serviceWorker.ready;
    if (siteId && (await tab.sites.list()).some(({ id }) => id === siteId)) {
      await tab.viewer.visit(siteId, path?.startsWith('/') ? path : '/');
    } else {
      const text = 'The site in the URL was temporary or has been deleted, so this is a new one.';
      if (siteId) notices.show({ topic: 'gone', text });
      await tab.createSite({ path });
    }
  } catch (cause) {
    // The notice says that a new site has replaced the one in the URL, and none has.
    notices.withdraw('gone');
    if (cause instanceof NoTokenError) showNoTokenNotice(tab);
    else notices.show({ topic: 'failure', text: `The site did not start. ${errorMessage(cause)}`, isForAgent: true });
    tab.store.set({ progress: undefined });
  }
  clearOrphanedStorage(tab.sites).catch(ignore());
}

async function start(root: HTMLElement): Promise<void> {
  takeCredentialsFromAddress();
  if (!navigator.serviceWorker)
    throw new Error('The playground needs service workers. Open it at 127.0.0.1 or over https, in a normal window.');
  const options = readUrlOptions(new URL(location.href));
  const settings = await fetchSettings();
  const tab = new PlaygroundTab(settings, options.allowDialogs);
  if (options.allowDialogs) guardUnsavedWork(tab);
  const calls = new AgentCallList(tab.store);
  const { relayPort: port } = options;
  tab.store.set({
    progress: { caption: 'Loading WordPress', share: 0.1 },
    connection: port === undefined ? undefined : 'disconnected',
  });
  if (!settings.isAuthorized) showNoTokenNotice(tab);
  root.replaceChildren();
  ignoreRepeatedPresses(root);
  render(<App tab={tab} />, root);
  const opened = openFirstSite(tab, options);
  await registerPlaygroundTools(tab, calls, opened);
  if (port !== undefined) connectTabToRelay(tab, calls, port, opened);
}

const root = document.getElementById('root') as HTMLElement;
start(root).catch((cause) => render(<p class="splash">{errorMessage(cause)}</p>, root));
