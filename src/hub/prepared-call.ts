import type { Progress } from '../core/progress.js';
import type { Outcome } from '../core/tool.js';
import type { JsonObject } from '../util/json.js';
import type { CallTarget, PageRegistry, RegisteredTool } from './page-registry.js';

/** A call as a client writes it: a tool's name, its arguments, and the tab where the client names one. */
export interface NamedCall {
  name: string;
  input: JsonObject;
  page?: number;
}

/** Gives a call's arguments as the person who approves it sees them, or as the call log keeps them. */
export type DisplayInput = (to: 'person' | 'log') => JsonObject;

/**
 * One call whose tool and tab have been found, and that has not run yet. A page's tool, a built-in tool, a saved tool
 * and a custom tool all reach the call path in this form, which holds all that differs between them.
 */
export interface PreparedCall extends CallTarget {
  /** The arguments. The call path validates them before it calls `check` or `run`. */
  readonly input: unknown;
  /** The client chose the tab itself, by its number or by a tool's reference. */
  readonly namesPage: boolean;
  /** The call path waits for the page to settle after `run`. Other calls wait themselves, while they hold the tab. */
  readonly needsSettling?: boolean;
  /** It skips the call path, so it has no approval, time limit or log record. For a tool that needs no page access. */
  readonly isDirect?: boolean;
  /** The call to make in the place of this one. */
  readonly forwardTo?: NamedCall;
  /** Follows "untrusted content from" in the outcome's warning. By default it is the frame's origin. */
  readonly contentSource?: string;
  /** The first sentence of the error for arguments that break the schema, where that is not the usual one. */
  readonly invalidInputLead?: string;
  /** Absent where the arguments are shown as they are. */
  readonly displayInput?: DisplayInput;
  /** Throws for what the policy and the schema can't refuse. It runs before the person is asked, and again afterwards. */
  check?(): void;
  /** Whether an approval of this call still holds. Without it, one holds for as long as the tool's reference does. */
  isCurrent?(): boolean;
  /** @internal */
  run(progress: Progress): Promise<Outcome>;
}

/** Prepares a call that the tool's own source runs, which is any call of a tool that a page has registered. */
export function prepareSourceCall(registered: RegisteredTool, input: unknown): PreparedCall {
  const { source, tool } = registered;
  // In Node 20, a literal that begins with a spread and then adds keys is slow to make and leaves more garbage. So the
  // objects that are made for every call begin with a key.
  return {
    input,
    ...registered,
    namesPage: true,
    needsSettling: true,
    run: (progress) =>
      source.callWithProgress?.(progress, tool.name, input as JsonObject) ??
      source.call(tool.name, input as JsonObject, progress.signal),
  };
}

/** What a call is for as things stand now, or nothing if its tool or its document has gone since it was prepared. */
export function findCurrentTarget(registry: PageRegistry, call: PreparedCall): CallTarget | undefined {
  return call.isCurrent?.() ? call : registry.toolByRef(call.ref);
}
