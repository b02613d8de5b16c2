import { PagewireError } from '../../core/errors.js';
import { failed } from '../../core/outcome.js';
import type { JsonObject, Outcome } from '../../core/tool.js';
import { toResult } from '../../hub/content.js';
import type { Loose } from '../../injected/registry/dialects.js';
import type { FoundTool } from '../../injected/registry/found-tool.js';
import type { Control, Field } from '../../page/forms/fields.js';
import { fillForm } from '../../page/forms/fill.js';
import { registerOwn } from '../../page/registering/register.js';
import { draftFields } from './draft-fields.js';
import { assertWithinRules, draftSchema } from './draft-rules.js';

export interface DraftOptions {
  name: string;
  description: string;
  title?: string;
}

type Draft = (() => Pick<FoundTool, 'entry' | 'call'> | undefined) & { form: HTMLFormElement };

/** By name. The chat reads these itself, so they work on a page that has no registry. */
export const drafts = new Map<string, Draft>();

/** Makes a tool of a form, which an agent can fill and only the person can submit. Returns the function that withdraws it. */
export function draftForm(form: HTMLFormElement, options: DraftOptions): () => void {
  const { name, title, description } = options ?? {};
  if (form?.constructor.name !== 'HTMLFormElement' || !name || !description)
    throw new PagewireError('invalid_input', 'draftForm takes a <form> element and {name, description}.');

  const fields = (): Field[] => draftFields(form);
  const call = async (input: JsonObject): Promise<Outcome> => {
    try {
      return fillDraft(form, input, fields());
    } catch (error) {
      return failed(error);
    }
  };
  const describe = () => ({ name, title, description, inputSchema: draftSchema(form, fields()) });
  const draft = () => (form.isConnected ? { entry: describe(), call } : undefined);
  drafts.set(name, Object.assign(draft, { form }));

  // Other agents find it in the registry, where it has to be kept up to date.
  let registration: AbortController | undefined;
  let registered = '';
  function register(): void {
    const tool = describe();
    if (registered === JSON.stringify(tool) || !(document as Loose).modelContext?.registerTool) return;
    registered = JSON.stringify(tool);
    registration?.abort();
    registration = new AbortController();
    const { signal } = registration;
    const execute = (input: JsonObject): unknown => toResult(fillDraft(form, input, fields()));
    registerOwn({ ...tool, execute }, { signal }, { call, via: 'form', annotations: { autosubmit: false } }).catch(
      (error) => signal.aborted || console.warn(`pagewire: "${name}" is for the chat alone.`, error),
    );
  }
  const observer = new MutationObserver(register);
  observer.observe(form, { subtree: true, childList: true, attributes: true });
  register();

  return () => {
    observer.disconnect();
    registration?.abort();
    if (drafts.get(name) === draft) drafts.delete(name);
  };
}

function fillDraft(form: HTMLFormElement, input: JsonObject, fields: Field[]): Outcome {
  if (!form.isConnected) throw new Error('The form is no longer on the page.');
  assertWithinRules(input, fields);
  // Some forms submit themselves when a field changes, by an event or by the method that fires none.
  const refuse = (event: Event): void => {
    if (event.composedPath()[0] !== form) return;
    event.preventDefault();
    event.stopImmediatePropagation();
  };
  const root = form.getRootNode();
  root.addEventListener('submit', refuse, true);
  const isMuted = !Object.hasOwn(form, 'submit') && Reflect.set(form, 'submit', () => {});
  try {
    fillForm(form, input, fields);
  } finally {
    root.removeEventListener('submit', refuse, true);
    if (isMuted) Reflect.deleteProperty(form, 'submit');
  }
  form.scrollIntoView({ block: 'nearest' });
  const faults = [...form.querySelectorAll<Control>(':is(input,select,textarea):invalid')];
  const notes = faults.map((control) => `Still to do, ${control.name || control.id}: ${control.validationMessage}`);
  return { status: 'awaiting_submission', notes };
}
