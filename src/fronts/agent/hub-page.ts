import { runUnlessCanceled } from '../../core/outcome.js';
import type { Page } from '../../core/page.js';
import type { Outcome, Tool } from '../../core/tool.js';
import { createToolList } from '../../core/tool-list.js';
import type { ToolSource } from '../../core/tool-source.js';
import type { ChangeTracker } from '../../hub/clients/change-tracker.js';
import { Hub } from '../../hub/hub.js';
import type { TimeLimitedRunner } from '../../schema/validate.js';
import type { PageCall } from '../../tools/built-ins.js';
import type { JsonObject } from '../../util/json.js';
import type { ToolCall } from './conversation.js';
import type { ModelTool } from './provider.js';

/** The tools that a program gives an `Agent`. Any `ToolSource` fits. */
export interface AgentTools {
  /** Read before every request to the model. */
  tools(): readonly Tool[] | Promise<readonly Tool[]>;
  call(name: string, input: JsonObject, signal: AbortSignal): Promise<Outcome>;
}

/** The page of a hub that an agent works in. */
export interface HubPage {
  hub: Hub;
  page: Page;
  /** The origin of its top document. */
  origin: string;
  /** Brings the page's tools up to date, before every request to the model. */
  refresh(): Promise<unknown>;
  /** Page access, where pagewire drives the browser. */
  access?: { tools: readonly ModelTool[]; place(name: string, input: JsonObject, news: ChangeTracker): PageCall };
  /** Hears how a call that reached its tool ended, before that becomes text for the model. */
  onOutcome?(call: ToolCall, made: PageCall, outcome: Outcome): void;
}

/** Wraps a program's own tools in a private hub, so that their calls take the usual call path. */
export function createHubPage(given: AgentTools, interrupt?: TimeLimitedRunner): HubPage {
  const hub = new Hub({ interrupt });
  const { update, ...list } = createToolList();
  const page = hub.registry.addPage({ kind: 'browser', windowId: 1, url: '', title: '' });
  const call: ToolSource['call'] = (name, input, signal) =>
    runUnlessCanceled(signal, () => given.call(name, input, signal));
  hub.registry.attach(page, { origin: '', url: '' }, { ...list, call });
  return { hub, page, origin: '', refresh: async () => update(await given.tools()) };
}
