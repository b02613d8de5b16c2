import { isEmptyResult } from '../../core/outcome.js';
import type { Outcome } from '../../core/tool.js';
import type { ToolCall } from '../../fronts/agent/conversation.js';
import { toModelResult } from '../../fronts/agent/result-text.js';
import { toToolResult } from '../../hub/content.js';
import { findToolForm } from '../../injected/registry/discovered-tool.js';
import { pendingFormOutcome } from '../../injected/registry/manual-form.js';
import { windowAndDescendants } from '../../injected/window-messages.js';
import { attempt } from '../../util/ignore.js';
import { draftFormTools } from './draft-form.js';

const SUBMITTED = 'The form was filled in, and the person has submitted it since, perhaps with changes.';
const FILLED_AGAIN = 'The form was filled in, and then again by a later call.';

interface FilledForm {
  call: ToolCall;
  form: HTMLFormElement;
  /** The changes to apply to the call, now that its form has been submitted. */
  update?: Partial<ToolCall>;
}

/**
 * Tracks the forms that the chat's tool calls have filled in, and updates a call's result when the user submits its
 * form.
 */
export class FilledFormTracker {
  #filled: FilledForm[] = [];
  readonly #calls: () => ToolCall[];
  readonly #onChange: (call: ToolCall) => void;

  constructor(calls: () => ToolCall[], onChange: (call: ToolCall) => void) {
    this.#calls = calls;
    this.#onChange = onChange;
  }

  /** Call this at every state change of every call. */
  onCallState(call: ToolCall): void {
    const form = call.state === 'running' && findForm(call);
    if (form) {
      this.#filled.push({ call, form });
      form.addEventListener('submit', this.#onSubmit, true);
      return;
    }
    const filled = this.#filled.find((each) => each.call === call);
    if (!filled) return;
    if (call.state !== 'drafted') {
      this.#filled = this.#filled.filter((each) => each !== filled);
      return;
    }
    // The user may have submitted the form while the call was still waiting for the page to settle.
    Object.assign(call, filled.update);
    pendingFormOutcome(filled.form)?.then(
      (outcome) => this.#onAnswer(filled, outcome),
      () => {},
    );
  }

  /** The form that this call filled in, while it is waiting for the user to submit it. */
  formOf(call: ToolCall): HTMLFormElement | undefined {
    const form = this.#filled.findLast((each) => isSame(each.call, call))?.form;
    return call.state === 'drafted' && form?.isConnected ? form : undefined;
  }

  readonly #onSubmit = ({ target }: { target: unknown }): void => {
    const waiting = this.#filled.filter(({ form, call }) => form === target && call.state === 'drafted');
    for (const filled of waiting) {
      if (filled.update) continue;
      if (filled === waiting.at(-1)) this.#updateCall(filled, SUBMITTED, true);
      else this.#updateCall(filled, FILLED_AGAIN);
    }
  };

  #onAnswer(filled: FilledForm, outcome: Outcome): void {
    // `form.submit()` fires no event.
    if (outcome.status === 'completed' && !filled.update) this.#onSubmit({ target: filled.form });
    if (!filled.update?.isSubmitted || isEmptyResult(outcome)) return;
    const { text, isError } = toModelResult(toToolResult(outcome));
    this.#updateCall(
      filled,
      `${SUBMITTED}\n${isError ? 'It may not have worked' : 'The page answered'}: ${text}`,
      true,
    );
  }

  #updateCall(filled: FilledForm, text: string, isSubmitted?: true): void {
    filled.update = { state: 'done', result: { text }, isSubmitted };
    const call = this.#calls().find((each) => isSame(each, filled.call));
    if (call) this.#onChange(Object.assign(call, filled.update));
  }
}

/**
 * Compares by value: a page restored from the back/forward cache has copies of its calls, and a new conversation may
 * reuse an id.
 */
function isSame(one: ToolCall, other: ToolCall): boolean {
  return one.id === other.id && one.name === other.name && one.arguments === other.arguments;
}

function findForm({ tool = '', frame }: ToolCall): HTMLFormElement | undefined {
  if (!frame) return draftFormTools.get(tool)?.form ?? findToolForm(document, tool);
  const frames = windowAndDescendants(window).slice(1);
  return frames
    .map((frameWindow) =>
      attempt(() => (frameWindow.document.URL === frame ? findToolForm(frameWindow.document, tool) : undefined)),
    )
    .find(Boolean);
}
