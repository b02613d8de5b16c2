/** @jsxImportSource preact */
import { render } from 'preact';
import { messageOf } from '../../core/errors.js';
import { connectRelay } from '../../page/entries/library.js';
import { APP, SERVICE_WORKER, type Settings } from '../paths.js';
import { TOOL_PREFIX } from '../tools/definitions.js';
import { registerTools } from '../tools/register.js';
import { download } from '../worker/download.js';
import { CallList } from './call-list.js';
import { Tab } from './tab.js';
import { App } from './ui/app.js';
import { readUrlOptions, tabUrl, type UrlOptions } from './url-options.js';

const BLUEPRINT_REFUSED =
  'The Blueprint in the URL was refused: this tab connects to an agent, and a link from anyone could run code that the agent would trust. Save it as a file, and start pagewire with --blueprint <file>.';

/** Shows the site that the URL names, or a new one. Resolves to what went wrong, for the person and the agent. */
async function openFirstSite(tab: Tab, { siteId, blueprint, relayPort }: UrlOptions): Promise<string | undefined> {
  const problems: string[] = [];
  if (blueprint) history.replaceState(null, '', tabUrl(siteId));
  if (blueprint && relayPort !== undefined) problems.push(BLUEPRINT_REFUSED);
  else if (blueprint) {
    // Any site can link here, and a Blueprint's code could read the saved sites.
    const run = (): void => tab.attempt(async () => tab.createSite({ blueprint: await blueprint() }));
    const text = 'This link holds a Blueprint. It can run any code here, so run it only if you trust the link.';
    tab.store.set({ notice: { text, action: { label: 'Run it in a new site', run } } });
  }
  try {
    await navigator.serviceWorker.register(SERVICE_WORKER);
    await navigator.serviceWorker.ready;
    if (siteId && (await tab.sites.list()).some(({ id }) => id === siteId)) {
      await tab.sites.open(siteId);
      await new Promise<void>((shown) => tab.attempt(() => tab.viewer.visit(siteId).finally(shown)));
    } else {
      if (siteId) tab.report('The site in the URL was temporary or has been deleted, so this is a new one.');
      const { problem } = await tab.createSite();
      if (problem) problems.push(problem);
    }
  } catch (cause) {
    problems.push(`The site did not start. ${messageOf(cause)}`);
    tab.store.set({ progress: undefined });
  }
  if (problems.length) tab.report(problems.join('\n'));
  return problems.join('\n') || undefined;
}

async function start(root: HTMLElement): Promise<void> {
  if (!navigator.serviceWorker)
    throw new Error('The playground needs service workers. Open it at 127.0.0.1 or over https, in a normal window.');
  const options = readUrlOptions(new URL(location.href));
  const settings: Settings = await (await download(`${APP}/settings.json`)).json();
  const tab = new Tab(settings, options.allowDialogs);
  const calls = new CallList(tab.store);
  const { relayPort: port } = options;
  tab.store.set({
    progress: { caption: 'Loading WordPress', share: 0.1 },
    connection: port === undefined ? undefined : 'disconnected',
  });
  root.replaceChildren();
  render(<App tab={tab} />, root);
  await registerTools(tab, calls, openFirstSite(tab, options));
  if (port === undefined) return;
  tab.attempt(async () =>
    connectRelay({
      port,
      frames: false,
      onState: (connection) => tab.store.set({ connection }),
      onCall: (call) => call.name.startsWith(TOOL_PREFIX) || calls.add(call),
    }),
  );
}

const root = document.getElementById('root') as HTMLElement;
start(root).catch((cause) => render(<p class="splash">{messageOf(cause)}</p>, root));
