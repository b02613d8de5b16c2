import type { Page } from '../core/page.js';
import type { Outcome } from '../core/tool.js';
import type { BuiltInRule } from './built-in-rule.js';
import type { Caller } from './call-log.js';
import type { CallOptions } from './call-runner.js';
import type { PageRegistry, RegisteredTool } from './page-registry.js';
import type { Policy } from './policy.js';
import type { PreparedCall } from './prepared-call.js';

/** The pages and tools of a hub, as its policy lets agents see them. */
export interface HubView {
  readonly registry: PageRegistry;
  readonly policy: Policy;
  readonly builtIns: readonly BuiltInRule[];
  pages(): Page[];
  tools(page?: Page): readonly RegisteredTool[];
  mayCall(registered: RegisteredTool): boolean;
}

/** What a `ClientSession` needs of its hub. `Hub` documents each member. */
export interface SessionHub extends HubView {
  call(call: PreparedCall, options: CallOptions): Promise<Outcome>;
  logUnresolvedCall(wanted: string, input: unknown, caller: Caller, cause: unknown): void;
}
