import { MAX_PENDING_CONSENTS, type PendingApproval } from '../core/approval.js';
import { PagewireError } from '../core/errors.js';
import type { JsonObject } from '../util/json.js';
import { createListeners } from '../util/listeners.js';
import { PendingRequests } from '../util/requests.js';
import type { CallTarget } from './page-registry.js';
import type { PreparedCall } from './prepared-call.js';

/** A call, or a dialog during one, that needs a person's approval. */
export interface ApprovalRequest {
  call: PreparedCall;
  /** The arguments as the person is to see them. */
  input: JsonObject;
  caller?: string;
  /** Approving also submits the tool's form, which its page leaves to the person. */
  submits?: boolean;
  /** The text of a dialog that the running call opened. Approving answers OK, and denying answers Cancel. */
  dialog?: string;
  /** How long the call itself may take. */
  timeoutMs: number;
  /** Aborts when the request is withdrawn, as when the caller cancels. */
  signal: AbortSignal;
}

/** What a person is shown in order to approve or deny a call. */
export function approvalDetails(question: ApprovalRequest): Omit<PendingApproval, 'id' | 'caller'> {
  const { call, input, submits, dialog } = question;
  const { name, description } = call.tool;
  const step = dialog === undefined ? submits && { submits } : { dialog };
  return { tool: name, description, origin: call.frame.origin, input, ...step };
}

/** Words an approval request as one question, in which everything that a page wrote is quoted. */
export function formatApprovalQuestion({ tool, origin, submits, dialog }: ReturnType<typeof approvalDetails>): string {
  const name = JSON.stringify(tool);
  if (dialog !== undefined) return `During a call of ${name}, ${origin} asks ${JSON.stringify(dialog)}. Answer OK?`;
  return submits ? `Fill in and submit the form ${name} on ${origin}?` : `Allow one call of ${name} on ${origin}?`;
}

/** The `denied` error for a call that never ran. `cause` follows the words "The tool was not called:". */
export function callDeniedError(cause: string): PagewireError {
  return new PagewireError('denied', `The tool was not called: ${cause}.`);
}

/** The error for an approved call whose tool or document went away while the person was deciding. */
export function staleApprovalError({ ref }: CallTarget): PagewireError {
  const [loss, fix] = ref ? ['it went from the page', 'List the tools'] : ['its page was left', 'Read the page'];
  const cause = `${loss} while the person was asked, so their yes is void`;
  return new PagewireError('unknown_tool', `The tool was not called: ${cause}. ${fix} again.`);
}

/** Holds calls until a person approves or denies them in an open inspector. */
export class ApprovalQueue {
  readonly #requests = new PendingRequests<boolean>();
  readonly #pending = new Map<string, { request: PendingApproval; number: number; call: PreparedCall }>();
  readonly #changes = createListeners();
  /** Part of every id, so that an answer meant for an earlier process can't approve a call of this one. */
  readonly #runId = Math.random().toString(36).slice(2, 10);
  #watchers = 0;

  /** Registers someone who can be asked, and is notified of changes, until the returned function is called. */
  watch(onChange: () => void): () => void {
    const stopListening = this.#changes.add(onChange);
    this.#watchers++;
    return () => {
      stopListening();
      this.#watchers--;
    };
  }

  pending(): PendingApproval[] {
    return [...this.#pending.values()].map(({ request }) => request);
  }

  callOf(id: string): PreparedCall | undefined {
    return this.#pending.get(id)?.call;
  }

  /** Denies a request whose call could no longer run even if it were approved. */
  withdraw(id: string): void {
    this.#requests.reject(
      this.#pending.get(id)?.number,
      callDeniedError('its page went, or left the shared tabs, while the person was asked'),
    );
  }

  /** Approves or denies a request. Returns whether it was still pending. */
  answer(id: string, allow: boolean): boolean {
    this.#requests.resolve(this.#pending.get(id)?.number, allow);
    return this.#pending.delete(id);
  }

  /** Resolves to the person's answer. The request stays if its watchers leave, since they may only be reloading. */
  async ask(question: ApprovalRequest): Promise<boolean> {
    const { caller = 'unknown', timeoutMs, signal } = question;
    if (!this.#watchers) {
      const fix =
        'Use an MCP client that supports elicitation, or keep open the inspector link that `pagewire serve` printed';
      throw callDeniedError(`--confirm requires a person's yes, and there is nobody to ask. ${fix}`);
    }
    if (this.#requests.size >= MAX_PENDING_CONSENTS)
      throw callDeniedError(`${MAX_PENDING_CONSENTS} calls are waiting for a person's yes, which is the limit`);
    const request = { caller, ...approvalDetails(question) };
    let id = '';
    let timer: ReturnType<typeof setTimeout> | undefined;
    const send = (number: number): void => {
      const giveUp = (): void =>
        this.#requests.reject(number, callDeniedError(`nobody allowed it within ${timeoutMs / 1000} s`));
      id = `${this.#runId}-${number}`;
      timer = setTimeout(giveUp, timeoutMs);
      this.#pending.set(id, { request: { ...request, id }, number, call: question.call });
      this.#changes.emit();
    };
    return this.#requests.send({ send, read: Boolean, signal }).finally(() => {
      clearTimeout(timer);
      this.#pending.delete(id);
      this.#changes.emit();
    });
  }
}
