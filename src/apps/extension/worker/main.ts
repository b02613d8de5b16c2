// The entry of the extension's service worker. Every listener is added at once, since its event may be what woke it.

import { MAX_EXTENSION_WAIT_MS } from '../../../protocol/link.js';
import { ignore } from '../../../util/ignore.js';
import { createListeners } from '../../../util/listeners.js';
import { pause } from '../../../util/waiting.js';
import { DOCUMENT_PORT } from '../bridge/messages.js';
import { PANEL_PORT } from '../overview.js';
import { Agent, type Parts } from './agent.js';
import { keepBadges } from './badge.js';
import { Calls } from './calls.js';
import { Debuggers } from './debuggers.js';
import { Dialer } from './dialer.js';
import { Documents } from './documents.js';
import { servePanel } from './panels.js';
import { Questions } from './questions.js';
import { Sites } from './sites.js';
import { Tabs } from './tabs.js';

const sites = new Sites();
const tabs = new Tabs(sites);
const documents = new Documents(sites, tabs);
const calls = new Calls();
const debuggers = new Debuggers(sites, tabs, calls);
const parts: Parts = { sites, tabs, documents, calls, debuggers, questions: new Questions() };
keepBadges(parts);

const agents = new Map<Agent, string>();
const linkChanges = createListeners();
const dialer = new Dialer((peer) => {
  const agent: Agent = new Agent(peer, parts, async () => {
    agents.delete(agent);
    linkChanges.emit();
    // One that was killed has not closed its tabs.
    await pause(MAX_EXTENSION_WAIT_MS);
    if (![...agents.values()].includes(peer.id)) await agent.closeTabs().catch(ignore());
  });
  agents.set(agent, peer.id);
  linkChanges.emit();
});
for (const onChange of [linkChanges.add, sites.onChange])
  onChange(() => documents.setHasAgents(agents.size > 0 && !sites.choices.isPaused));

chrome.runtime.onConnect.addListener((port) => {
  const isOwnPage = port.sender?.origin === location.origin;
  if (port.name === DOCUMENT_PORT && !isOwnPage) void documents.take(port);
  else if (port.name === PANEL_PORT && isOwnPage)
    servePanel(port, parts, { dialer, count: () => agents.size, onChange: linkChanges.add });
  else port.disconnect();
});

// A content script runs in the page's process, and has no business with the settings.
void chrome.storage.local.setAccessLevel({ accessLevel: 'TRUSTED_CONTEXTS' }).catch(ignore());

// These wake a worker that has been stopped while no allowed page is open to do it.
const stayUp = (): void => void chrome.alarms.create('wake', { periodInMinutes: 0.5 });
chrome.runtime.onStartup.addListener(stayUp);
chrome.alarms.onAlarm.addListener(() => {});
stayUp();
