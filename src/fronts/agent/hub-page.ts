import { runUnlessCanceled } from '../../core/outcome.js';
import type { Page } from '../../core/page.js';
import type { Outcome, Tool } from '../../core/tool.js';
import { createToolList } from '../../core/tool-list.js';
import type { ToolSource } from '../../core/tool-source.js';
import { Hub, type ToolDefinition } from '../../hub/hub.js';
import type { PreparedCall } from '../../hub/prepared-call.js';
import type { TimeLimitedRunner } from '../../schema/validate.js';
import type { JsonObject } from '../../util/json.js';
import type { ToolCall } from './conversation.js';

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
  /** The built-in tools that the model gets besides the page's. */
  builtIns?: readonly ToolDefinition[];
  /** Gets the outcome of each call that reached its tool, before that becomes text for the model. */
  onOutcome?(call: ToolCall, prepared: PreparedCall, outcome: Outcome): void;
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
