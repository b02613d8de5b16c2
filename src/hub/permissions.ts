// What one call needs a person's yes for: running at all, submitting its form, and each dialog that it opens.
import { PagewireError } from '../core/errors.js';
import type { Answer, CallProgress, Dialog, Leave } from '../core/tool.js';
import { unlessAborted } from '../util/waiting.js';
import { notAllowed, type Question } from './consents.js';
import { needsConsent, type Policy } from './policy.js';
import { TimeLimit } from './time-limit.js';

/** Those that the person is asked about. MCP clients give up after eight rounds of questions. */
export const MAX_DIALOGS_PER_CALL = 5;

/** Asks a person. Anything but `true` is a no. It throws a `denied` error where nobody can be asked. */
export type Approve = (question: Question) => boolean | Promise<boolean>;

export interface Permission {
  /** Whether a person has had time to change things. */
  wasAsked: boolean;
  submits: boolean;
  /** Why a form is left for the person. */
  note?: string;
}

const NOT_SUBMITTED: Record<Exclude<Answer, 'yes'>, string> = {
  no: 'The person was asked whether to submit it, and said no. Do not try it another way.',
  unasked:
    'The browser is headless, and nobody could be asked whether to submit it. The user can allow that with --submit-forms.',
};

/** Absent where nobody has a say in the call, which then loses no time. Rejects where the call may not run. */
export function permissionFor(policy: Policy, approve: Approve, call: Question): Promise<Permission> | undefined {
  const { tool, page } = call.placed;
  const canSubmit = Boolean(page.canSubmit) && tool.via === 'form' && tool.annotations?.autosubmit === false;
  // Where there is a window, the person checks the form there and submits it.
  const submits = canSubmit && Boolean(policy.submitForms || page.isHeadless);
  if (needsConsent(policy.confirm, tool)) return consentTo(approve, { ...call, submits });
  if (!submits) return undefined;
  if (policy.submitForms) return Promise.resolve({ wasAsked: false, submits });
  return answerTo(approve, { ...call, submits }).then((answer) =>
    answer === 'yes' ? { wasAsked: true, submits } : { wasAsked: true, submits: false, note: NOT_SUBMITTED[answer] },
  );
}

async function consentTo(approve: Approve, question: Question): Promise<Permission> {
  const { signal, submits = false } = question;
  const answer = await unlessAborted(signal, () => approve(question));
  if (answer !== true && !signal.aborted) throw notAllowed('the person said no. Do not try it another way');
  return { wasAsked: true, submits };
}

async function answerTo(approve: Approve, question: Question): Promise<Answer> {
  try {
    return (await unlessAborted(question.signal, () => approve(question))) === true ? 'yes' : 'no';
  } catch (cause) {
    return cause instanceof PagewireError && cause.code === 'denied' ? 'unasked' : 'no';
  }
}

/** @internal What one running call may do, and who answers its dialogs. */
export class CallLeave implements Leave {
  readonly submits: boolean | undefined;
  readonly limit: TimeLimit;
  /** It stays as it was when the call timed out or was canceled. */
  progress: CallProgress | undefined;
  onLateOutcome: Leave['onLateOutcome'];
  readonly #policy: Policy;
  readonly #approve: Approve;
  readonly #call: Question;
  #dialogs = 0;

  /** The call's time runs from here. */
  constructor(policy: Policy, approve: Approve, call: Question, permission: Permission | undefined) {
    this.submits = permission?.submits;
    this.limit = new TimeLimit(call.timeoutMs, call.signal);
    this.#policy = policy;
    this.#approve = approve;
    this.#call = call;
  }

  timeLeftMs(): number {
    return this.limit.leftMs;
  }

  setProgress(progress: CallProgress | undefined): void {
    if (!this.limit.signal.aborted) this.progress = progress;
  }

  async confirm(dialog: Dialog): Promise<Answer> {
    if (this.#policy.acceptDialogs) return 'yes';
    if (++this.#dialogs > MAX_DIALOGS_PER_CALL) return 'unasked';
    return this.limit.pausedFor(() => this.#ask(dialog));
  }

  async #ask({ text, closed }: Dialog): Promise<Answer> {
    const call = this.#call;
    const over = new AbortController();
    const end = (): void => over.abort();
    for (const signal of [closed, call.signal]) signal.addEventListener('abort', end, { signal: over.signal });
    if (call.signal.aborted) end();
    const timer = setTimeout(end, call.timeoutMs);
    const answer = await answerTo(this.#approve, { ...call, dialog: text, signal: over.signal });
    const isAnswered = !over.signal.aborted;
    clearTimeout(timer);
    end();
    return isAnswered ? answer : 'unasked';
  }
}
