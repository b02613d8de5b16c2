// Asks for the approvals that a call needs: to run at all, to submit its form, and to answer each dialog that it opens.

import { PagewireError } from '../core/errors.js';
import type { Answer, CallPermissions, Dialog, Progress } from '../core/progress.js';
import { runUnlessAborted } from '../util/waiting.js';
import { type ApprovalRequest, callDeniedError } from './approvals.js';
import { needsConsent, type Policy } from './policy.js';
import { ProgressController } from './progress-controller.js';

/** How many of one call's dialogs the person is asked about. MCP clients give up after eight rounds of questions. */
export const MAX_DIALOGS_PER_CALL = 5;

/** Asks a person to approve a call. Anything but `true` denies it. Throws a `denied` error if nobody can be asked. */
export type ApprovalHandler = (question: ApprovalRequest) => boolean | Promise<boolean>;

/** What was decided about a call before it starts. */
export interface CallPermission {
  /** A person was asked, so the page may have changed meanwhile. */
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

/**
 * Asks the person to approve a call, if the policy requires that or the call would submit a form that its page leaves
 * to the person. Rejects if the call may not run. With nothing to decide it returns undefined, and not a promise, so
 * that the call loses no time.
 */
export function requestPermission(
  policy: Policy,
  approve: ApprovalHandler,
  request: ApprovalRequest,
): Promise<CallPermission> | undefined {
  const { tool, page } = request.call;
  const canSubmit = Boolean(page.canSubmit) && tool.via === 'form' && tool.annotations?.autosubmit === false;
  // Where there is a window, the person checks the form there and submits it.
  const submits = canSubmit && Boolean(policy.submitForms || page.isHeadless);
  if (needsConsent(policy.confirm, tool)) return requireApproval(approve, { ...request, submits });
  if (!submits) return undefined;
  if (policy.submitForms) return Promise.resolve({ wasAsked: false, submits });
  return askForApproval(approve, { ...request, submits }).then((answer) =>
    answer === 'yes' ? { wasAsked: true, submits } : { wasAsked: true, submits: false, note: NOT_SUBMITTED[answer] },
  );
}

async function requireApproval(approve: ApprovalHandler, question: ApprovalRequest): Promise<CallPermission> {
  const { signal, submits = false } = question;
  const answer = await runUnlessAborted(signal, () => approve(question));
  if (answer !== true && !signal.aborted) throw callDeniedError('the person said no. Do not try it another way');
  return { wasAsked: true, submits };
}

async function askForApproval(approve: ApprovalHandler, question: ApprovalRequest): Promise<Answer> {
  try {
    return (await runUnlessAborted(question.signal, () => approve(question))) === true ? 'yes' : 'no';
  } catch (cause) {
    return cause instanceof PagewireError && cause.code === 'denied' ? 'unasked' : 'no';
  }
}

/** @internal Starts the clock of a call, and gives it the permissions that the policy and the person allow. */
export function startProgress(
  policy: Policy,
  approve: ApprovalHandler,
  request: ApprovalRequest,
  { maySubmitForm, onLateOutcome }: Pick<CallPermissions, 'maySubmitForm'> & Pick<Progress, 'onLateOutcome'>,
): ProgressController {
  let dialogCount = 0;
  const permissions: CallPermissions = {
    maySubmitForm,
    mayAct: false,
    async confirm(dialog) {
      if (policy.acceptDialogs) return 'yes';
      if (++dialogCount > MAX_DIALOGS_PER_CALL) return 'unasked';
      return controller.pauseDuring(() => askAboutDialog(approve, request, dialog));
    },
    urls: policy,
    uploadFolders: policy.uploadFolders ?? [],
  };
  const { timeoutMs, signal } = request;
  const controller = new ProgressController({ timeoutMs, signal, permissions, onLateOutcome });
  return controller;
}

/** The question is withdrawn when the dialog closes, the call is canceled, or the call's time limit has passed once more. */
async function askAboutDialog(
  approve: ApprovalHandler,
  request: ApprovalRequest,
  { text, closed }: Dialog,
): Promise<Answer> {
  const withdrawal = new AbortController();
  const withdraw = (): void => withdrawal.abort();
  for (const signal of [closed, request.signal])
    signal.addEventListener('abort', withdraw, { signal: withdrawal.signal });
  if (request.signal.aborted) withdraw();
  const timer = setTimeout(withdraw, request.timeoutMs);
  const answer = await askForApproval(approve, { ...request, dialog: text, signal: withdrawal.signal });
  const isAnswered = !withdrawal.signal.aborted;
  clearTimeout(timer);
  withdraw();
  return isAnswered ? answer : 'unasked';
}
