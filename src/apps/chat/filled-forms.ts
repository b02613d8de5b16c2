import { lacksAnswer } from '../../core/outcome.js';
import type { Outcome } from '../../core/tool.js';
import type { ToolCall } from '../../fronts/agent/conversation.js';
import { resultText } from '../../fronts/agent/result-text.js';
import { toResult } from '../../hub/content.js';
import { formNamed } from '../../injected/registry/found-tool.js';
import { lateAnswerOf } from '../../injected/registry/waiting-form.js';
import { windowsFrom } from '../../injected/windows.js';
import { attempt } from '../../util/ignore.js';
import { drafts } from './draft-form.js';

const SUBMITTED = 'The form was filled in, and the person has submitted it since, perhaps with changes.';
const FILLED_AGAIN = 'The form was filled in, and then again by a later call.';

interface Filling {
  call: ToolCall;
  form: HTMLFormElement;
  /** What the call has become since the form was submitted. */
  sequel?: Partial<ToolCall>;
}

/** The forms of this document that calls have filled in. When the person submits one, its call says so. */
export class FilledForms {
  #fillings: Filling[] = [];
  readonly #calls: () => ToolCall[];
  readonly #onChange: (call: ToolCall) => void;

  constructor(calls: () => ToolCall[], onChange: (call: ToolCall) => void) {
    this.#calls = calls;
    this.#onChange = onChange;
  }

  /** Hears of each state of each call. */
  follow(call: ToolCall): void {
    const form = call.state === 'running' && findForm(call);
    if (form) {
      this.#fillings.push({ call, form });
      form.addEventListener('submit', this.#onSubmit, true);
      return;
    }
    const filling = this.#fillings.find((each) => each.call === call);
    if (!filling) return;
    if (call.state !== 'drafted') {
      this.#fillings = this.#fillings.filter((each) => each !== filling);
      return;
    }
    // The person may have been quicker than the wait for the page.
    Object.assign(call, filling.sequel);
    lateAnswerOf(filling.form)?.then(
      (outcome) => this.#onAnswer(filling, outcome),
      () => {},
    );
  }

  /** The form that awaits the person. */
  formOf(call: ToolCall): HTMLFormElement | undefined {
    const form = this.#fillings.findLast((each) => isSame(each.call, call))?.form;
    return call.state === 'drafted' && form?.isConnected ? form : undefined;
  }

  readonly #onSubmit = ({ target }: { target: unknown }): void => {
    const waiting = this.#fillings.filter(({ form, call }) => form === target && call.state === 'drafted');
    for (const filling of waiting) {
      if (filling.sequel) continue;
      if (filling === waiting.at(-1)) this.#tell(filling, SUBMITTED, true);
      else this.#tell(filling, FILLED_AGAIN);
    }
  };

  #onAnswer(filling: Filling, outcome: Outcome): void {
    // `form.submit()` fires no event.
    if (outcome.status === 'completed' && !filling.sequel) this.#onSubmit({ target: filling.form });
    if (!filling.sequel?.isSubmitted || lacksAnswer(outcome)) return;
    const { text, isError } = resultText(toResult(outcome));
    this.#tell(filling, `${SUBMITTED}\n${isError ? 'It may not have worked' : 'The page answered'}: ${text}`, true);
  }

  #tell(filling: Filling, text: string, isSubmitted?: true): void {
    filling.sequel = { state: 'done', result: { text }, isSubmitted };
    const call = this.#calls().find((each) => isSame(each, filling.call));
    if (call) this.#onChange(Object.assign(call, filling.sequel));
  }
}

/** A page that is back from the browser's cache has copies of its calls, and a new conversation may use an id again. */
function isSame(one: ToolCall, other: ToolCall): boolean {
  return one.id === other.id && one.name === other.name && one.arguments === other.arguments;
}

function findForm({ tool = '', frame }: ToolCall): HTMLFormElement | undefined {
  if (!frame) return drafts.get(tool)?.form ?? formNamed(document, tool);
  const homes = windowsFrom(window).slice(1);
  return homes
    .map((home) => attempt(() => (home.document.URL === frame ? formNamed(home.document, tool) : undefined)))
    .find(Boolean);
}
