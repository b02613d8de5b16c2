import type { Protocol } from 'devtools-protocol';
import { completedOutcome, errorOutcome, resultTooLargeError } from '../../core/outcome.js';
import type { Outcome } from '../../core/tool.js';
import { type CdpSession, OVERSIZED_OUTPUT } from '../../drivers/cdp/connection.js';
import { withTimeout } from '../../util/timeout.js';

type Response = Protocol.WebMCP.ToolRespondedEvent & { thrownText?: Promise<string> };

const READ_THROWN = `function () {
  return typeof this.message === 'string' ? this.message || this.name : JSON.stringify(this);
}`;
const READ_THROWN_MS = 1000;

/** What CDP's `WebMCP` domain has reported about one call of a native tool. */
export interface ObservedCall {
  /** Absent until the tool has answered. Rejects where the result is over the limit. */
  outcome(): Promise<Outcome | undefined>;
  /** The same for a call whose document has gone. The tool may have answered just before. */
  outcomeBeforeUnload(): Promise<Outcome | undefined>;
  stop(): void;
}

/**
 * Observes calls of native tools whose handlers were not intercepted. They are made through the page's
 * `executeTool`, because the domain's `invokeTool` parses any string that looks like JSON, so that '1.10' arrives as
 * 1.1. But only the domain reports what a handler threw, or returned as its page was leaving.
 */
export class NativeCallObserver {
  readonly #byInvocation = new Map<string, (response: Response) => void>();
  /** Calls that the domain has not announced yet, oldest first. */
  readonly #expected = new Set<{ frameId: string; toolName: string; input: string; follow(id: string): void }>();

  readonly #session: CdpSession;
  #isEnabled = false;

  constructor(session: CdpSession) {
    this.#session = session;
    session.on('WebMCP.toolInvoked', ({ invocationId, frameId, toolName, input }) => {
      for (const call of this.#expected) {
        if (call.frameId !== frameId || call.toolName !== toolName || !isSameJson(call.input, input)) continue;
        this.#expected.delete(call);
        return call.follow(invocationId);
      }
    });
    session.on('WebMCP.toolResponded', (response) => {
      // A tool that navigates gets a second response, with the next page's JSON-LD.
      const { invocationId, exception } = response;
      this.#byInvocation.get(invocationId)?.({
        ...response,
        thrownText: exception && textOfThrown(session, exception),
      });
      this.#byInvocation.delete(invocationId);
      if (exception?.objectId) void session.sendMayFail('Runtime.releaseObject', { objectId: exception.objectId });
    });
  }

  /** The domain sends an event for every tool, which slows a page with many, so it stays off until it is needed. */
  enable(): void {
    if (!this.#isEnabled) void this.#session.sendMayFail('WebMCP.enable');
    this.#isEnabled = true;
  }

  /** Begins to observe a call. Use it just before the call is sent. */
  observe(frameId: string, toolName: string, input: string): ObservedCall {
    this.enable();
    let invocationId = '';
    let response: Response | undefined;
    const follow = (id: string): void => {
      invocationId = id;
      this.#byInvocation.set(id, (received) => {
        response = received;
      });
    };
    const call = { frameId, toolName, input, follow };
    this.#expected.add(call);
    return {
      outcome: async () => response && outcomeOf(response),
      // An error without an exception is only the browser's report that the document has left.
      outcomeBeforeUnload: async () =>
        response && (response.status !== 'Error' || response.exception) ? outcomeOf(response) : undefined,
      stop: () => {
        this.#expected.delete(call);
        this.#byInvocation.delete(invocationId);
      },
    };
  }
}

function isSameJson(ours: string, reported: string): boolean {
  return ours === reported || ours === JSON.stringify(JSON.parse(reported));
}

async function outcomeOf({ status, output, errorText, thrownText }: Response): Promise<Outcome> {
  if (status === 'Canceled') return { status: 'canceled' };
  if (status === 'Error') return errorOutcome(errorText || (await thrownText) || 'The tool failed.');
  if (output === OVERSIZED_OUTPUT) throw resultTooLargeError();
  return completedOutcome(output === 'undefined' ? undefined : output);
}

async function textOfThrown(session: CdpSession, thrown: Protocol.Runtime.RemoteObject): Promise<string> {
  const { objectId, value, description = String(value) } = thrown;
  if (!objectId) return description;
  const reading = session.sendMayFail('Runtime.callFunctionOn', { objectId, functionDeclaration: READ_THROWN });
  const text: unknown = (await withTimeout(READ_THROWN_MS, reading))?.result.value;
  // Once the document has gone, only the description is left: a message and a stack.
  return typeof text === 'string' ? text : description.replace(/^\w*Error: |\n {4}at .*/gs, '');
}
