import type { Page } from '../core/page.js';
import type { PageRegistry, RegisteredTool } from './page-registry.js';
import type { Policy } from './policy.js';

/** The pages and tools of a hub, as its policy lets agents see them. */
export interface HubView {
  readonly registry: PageRegistry;
  readonly policy: Policy;
  pages(): Page[];
  tools(page?: Page): readonly RegisteredTool[];
  mayCall(registered: RegisteredTool): boolean;
}
