import type { Protocol } from 'devtools-protocol';
import { completed, failed, resultTooLarge } from '../core/outcome.js';
import type { JsonObject, Outcome } from '../core/tool.js';
import { OVERSIZED, type Session } from './cdp.js';

export type Response = Protocol.WebMCP.ToolRespondedEvent;

/** What one session's WebMCP domain says of calls, handed to those who wait for it. */
export class NativeCalls {
  readonly #session: Session;
  readonly #byInvocation = new Map<string, (response: Response) => void>();
  /** Calls sent through the page's `executeTool` that the domain has not announced yet, oldest first. */
  readonly #expected = new Set<{ frameId: string; toolName: string; input: string; follow(id: string): void }>();

  constructor(session: Session) {
    this.#session = session;
    session.on('WebMCP.toolInvoked', ({ invocationId, frameId, toolName, input }) => {
      if (this.#byInvocation.has(invocationId)) return;
      for (const call of this.#expected) {
        if (call.frameId !== frameId || call.toolName !== toolName || !isSameJson(call.input, input)) continue;
        this.#expected.delete(call);
        return call.follow(invocationId);
      }
    });
    session.on('WebMCP.toolResponded', (response) => {
      // A tool that navigates gets a second response, with the next page's JSON-LD.
      const onResponse = this.#byInvocation.get(response.invocationId);
      this.#byInvocation.delete(response.invocationId);
      onResponse?.(response);
      const objectId = response.exception?.objectId;
      if (objectId) void session.tell('Runtime.releaseObject', { objectId });
    });
  }

  /** Calls a tool through the domain. Returns the function that abandons the call. */
  invoke(
    frameId: string,
    toolName: string,
    input: JsonObject,
    onResponse: (response: Response) => void,
    onRefusal: (error: unknown) => void,
  ): () => void {
    const sent = this.#session.send('WebMCP.invokeTool', { frameId, toolName, input }, ({ invocationId }) => {
      this.#byInvocation.set(invocationId, onResponse);
    });
    sent.catch(onRefusal);
    const abandon = ({ invocationId }: { invocationId: string }): void => {
      if (this.#byInvocation.delete(invocationId)) void this.#session.tell('WebMCP.cancelInvocation', { invocationId });
    };
    return () => void sent.then(abandon, () => {});
  }

  /** Listens in on a call that is about to be made in the page. Returns the function that stops listening. */
  overhear(frameId: string, toolName: string, input: string, onResponse: (response: Response) => void): () => void {
    let invocationId = '';
    const follow = (id: string): void => {
      invocationId = id;
      this.#byInvocation.set(id, onResponse);
    };
    const call = { frameId, toolName, input, follow };
    this.#expected.add(call);
    return () => {
      this.#expected.delete(call);
      this.#byInvocation.delete(invocationId);
    };
  }
}

function isSameJson(ours: string, reported: string): boolean {
  return ours === reported || ours === JSON.stringify(JSON.parse(reported));
}

export function outcomeOf({ status, output, errorText, exception }: Response): Outcome {
  if (status === 'Canceled') return { status: 'canceled' };
  if (status === 'Error') return failed(errorText || (exception && thrownText(exception)) || 'The tool failed.');
  if (output === OVERSIZED) throw resultTooLarge();
  return completed(output === 'undefined' ? undefined : output);
}

function thrownText({ value, description, preview, subtype }: Protocol.Runtime.RemoteObject): string {
  if (description === undefined || value !== undefined) return String(value);
  if (subtype === 'error') return description.replace(/(\n {4}at .*)+$/, '').replace(/^\w*Error: /, '');
  const fields = Object.fromEntries(preview?.properties.map((field) => [field.name, field.value]) ?? []);
  return fields.message ?? (preview ? JSON.stringify(fields) : description);
}
