import type { Page } from '../core/page.js';
import type { Directory, PlacedTool } from './directory.js';
import type { Policy } from './policy.js';

/** The pages and tools of a hub, as its policy lets agents see them. */
export interface View {
  readonly directory: Directory;
  readonly policy: Policy;
  pages(): Page[];
  tools(page?: Page): readonly PlacedTool[];
  mayCall(placed: PlacedTool): boolean;
}
