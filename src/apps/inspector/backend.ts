import type { FormToolName, Inspection, PageViewAction, PageViewAnswer } from '../../check/inspection.js';
import type { ToolResult } from '../../hub/content.js';
import type { JsonObject } from '../../util/json.js';

/** The state of the inspector's connection to its backend. `locked` means that the server wants its token. */
export type ConnectionState = 'connecting' | 'live' | 'lost' | 'locked';

/** Where the inspector gets its data and makes its calls: a pagewire server, or the page that it is embedded in. */
export interface InspectorBackend {
  /** Returns the function that stops watching. Everything is sent anew each time that the connection becomes live. */
  watch(
    onUpdate: (update: Partial<Inspection>) => void,
    onConnection: (connection: ConnectionState) => void,
  ): () => void;
  call(ref: string, input: JsonObject, signal: AbortSignal): Promise<ToolResult>;
  server?: {
    unlock(token: string): void;
    open(url: string): Promise<unknown>;
    close(pageId: number): Promise<unknown>;
    access(
      request: { use: PageViewAction; page: number; offset?: number },
      signal?: AbortSignal,
    ): Promise<PageViewAnswer>;
    callFormTool(
      request: { name: FormToolName; page: number; input: JsonObject },
      signal: AbortSignal,
    ): Promise<ToolResult>;
    answer(id: string, allow: boolean): Promise<unknown>;
  };
}
