// Entry of the extension's service worker. Every listener is added synchronously, because its event may be what woke
// the worker.

import { MAX_EXTENSION_WAIT_MS } from '../../../protocol/extension-link.js';
import { ignore } from '../../../util/ignore.js';
import { createListeners } from '../../../util/listeners.js';
import { sleep } from '../../../util/waiting.js';
import { DOCUMENT_PORT } from '../bridge/messages.js';
import { PANEL_PORT } from '../panel-messages.js';
import { AgentLink, type WorkerState } from './agent-link.js';
import { AllowedSites } from './allowed-sites.js';
import { AllowedTabs } from './allowed-tabs.js';
import { keepBadgesUpdated } from './badge.js';
import { ConsentPrompts } from './consent-prompts.js';
import { DebuggerLeases } from './debugger-leases.js';
import { BridgedDocuments } from './documents.js';
import { servePanel } from './panels.js';
import { RecentCalls } from './recent-calls.js';
import { ReconnectingSocket } from './reconnecting-socket.js';

const sites = new AllowedSites();
const tabs = new AllowedTabs(sites);
const documents = new BridgedDocuments(sites, tabs);
const calls = new RecentCalls();
const debuggers = new DebuggerLeases(sites, tabs, calls);
const state: WorkerState = { sites, tabs, documents, calls, debuggers, questions: new ConsentPrompts() };
keepBadgesUpdated(state);

const agents = new Map<AgentLink, string>();
const linkChanges = createListeners();
const socket = new ReconnectingSocket((peer) => {
  const agent: AgentLink = new AgentLink(peer, state, async () => {
    agents.delete(agent);
    linkChanges.emit();
    // A pagewire that was killed has not closed its tabs. Close them unless it reconnects.
    await sleep(MAX_EXTENSION_WAIT_MS);
    if (![...agents.values()].includes(peer.id)) await agent.closeTabs().catch(ignore());
  });
  agents.set(agent, peer.id);
  linkChanges.emit();
});
for (const onChange of [linkChanges.add, sites.onChange])
  onChange(() => documents.setHasAgents(agents.size > 0 && !sites.choices.isPaused));

chrome.runtime.onConnect.addListener((port) => {
  const isOwnPage = port.sender?.origin === location.origin;
  if (port.name === DOCUMENT_PORT && !isOwnPage) void documents.accept(port);
  else if (port.name === PANEL_PORT && isOwnPage)
    servePanel(port, state, { socket, count: () => agents.size, onChange: linkChanges.add });
  else port.disconnect();
});

// Keep the settings from content scripts, which run in the page's process.
void chrome.storage.local.setAccessLevel({ accessLevel: 'TRUSTED_CONTEXTS' }).catch(ignore());

// These wake a stopped service worker when no allowed page is open to do so.
const scheduleWakeUps = (): void => void chrome.alarms.create('wake', { periodInMinutes: 0.5 });
chrome.runtime.onStartup.addListener(scheduleWakeUps);
chrome.alarms.onAlarm.addListener(() => {});
scheduleWakeUps();
