import { PagewireError } from '../../core/errors.js';
import { errorOutcome } from '../../core/outcome.js';
import type { Outcome } from '../../core/tool.js';
import { toToolResult } from '../../hub/content.js';
import type { Untyped } from '../../injected/registry/dialects.js';
import type { DiscoveredTool } from '../../injected/registry/discovered-tool.js';
import type { FormControl, FormField } from '../../page/forms/fields.js';
import { fillForm } from '../../page/forms/fill.js';
import { registerOwnTool } from '../../page/registering/register.js';
import type { JsonObject } from '../../util/json.js';
import { draftableFields } from './draft-fields.js';
import { assertValidDraft, draftFormSchema } from './draft-rules.js';

/** The name, description and title of the tool that `draftForm` creates. */
export interface DraftOptions {
  name: string;
  description: string;
  title?: string;
}

type Draft = (() => Pick<DiscoveredTool, 'entry' | 'call'> | undefined) & { form: HTMLFormElement };

/**
 * The tools that `draftForm` has created, by name. The chat reads this map directly, so they work on a page without a
 * registry.
 */
export const draftFormTools = new Map<string, Draft>();

/**
 * Turns a form into a tool that an agent can fill in, but that only the user can submit. Returns the function that
 * withdraws it.
 */
export function draftForm(form: HTMLFormElement, options: DraftOptions): () => void {
  const { name, title, description } = options ?? {};
  if (form?.constructor.name !== 'HTMLFormElement' || !name || !description)
    throw new PagewireError('invalid_input', 'draftForm takes a <form> element and {name, description}.');

  const fields = (): FormField[] => draftableFields(form);
  const call = async (input: JsonObject): Promise<Outcome> => {
    try {
      return fillDraft(form, input, fields());
    } catch (error) {
      return errorOutcome(error);
    }
  };
  const describe = () => ({ name, title, description, inputSchema: draftFormSchema(form, fields()) });
  const draft = () => (form.isConnected ? { entry: describe(), call } : undefined);
  draftFormTools.set(name, Object.assign(draft, { form }));

  // Other agents find the tool in the page's registry, so register it again whenever the form changes.
  let registration: AbortController | undefined;
  let registered = '';
  function register(): void {
    const tool = describe();
    if (registered === JSON.stringify(tool) || !(document as Untyped).modelContext?.registerTool) return;
    registered = JSON.stringify(tool);
    registration?.abort();
    registration = new AbortController();
    const { signal } = registration;
    const execute = (input: JsonObject): unknown => toToolResult(fillDraft(form, input, fields()));
    registerOwnTool({ ...tool, execute }, { signal }, { call, via: 'form', annotations: { autosubmit: false } }).catch(
      (error) => signal.aborted || console.warn(`pagewire: "${name}" is for the chat alone.`, error),
    );
  }
  const observer = new MutationObserver(register);
  observer.observe(form, { subtree: true, childList: true, attributes: true });
  register();

  return () => {
    observer.disconnect();
    registration?.abort();
    if (draftFormTools.get(name) === draft) draftFormTools.delete(name);
  };
}

function fillDraft(form: HTMLFormElement, input: JsonObject, fields: FormField[]): Outcome {
  if (!form.isConnected) throw new Error('The form is no longer on the page.');
  assertValidDraft(input, fields);
  // Some forms submit themselves when a field changes. Block both the submit event and `form.submit()`, which fires
  // none.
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
  const faults = [...form.querySelectorAll<FormControl>(':is(input,select,textarea):invalid')];
  const notes = faults.map((control) => `Still to do, ${control.name || control.id}: ${control.validationMessage}`);
  return { status: 'awaiting_submission', notes };
}
