import type { ActionabilityError } from '../../core/actionability.js';

type MessageBuilder = (subject: string, detail: string | undefined, waited: string) => string;

/** The message for each reason why an element is not actionable. A transient one may end by itself, and is worth a short wait. */
const ACTIONABILITY_ERRORS: Record<
  ActionabilityError['notActionable'],
  { isTransient?: true; message: MessageBuilder }
> = {
  gone: {
    message: () => 'The target has left the page, which may have drawn it anew. Use a fresh reference, or its name.',
  },
  changed: {
    message: (subject) =>
      `The page has changed: the target's element now stands for another item, as ${subject}. Nothing was done to it. Use a reference from a new reading, or name the row, as in button "Remove" in "Sencha".`,
  },
  hidden: {
    isTransient: true,
    message: (subject, _, waited) =>
      `${subject} is still not visible ${waited}. Open, or hover over, what holds it first.`,
  },
  covered: {
    isTransient: true,
    message: (subject, cover) => `${subject} is covered by ${cover}. Close or answer that first.`,
  },
  'error-overlay': {
    isTransient: true,
    message: (subject, report) =>
      `${subject} is covered by the development server's report of an error: ${report}. Fix that error in the source, and the report goes away.`,
  },
  inert: {
    isTransient: true,
    message: (subject) =>
      `${subject} is in a part of the page that is inert, and takes no input. The page may want something else done first.`,
  },
  'inner-controls': {
    isTransient: true,
    message: (subject, inner) =>
      `A click on ${subject} would go to a control inside it, such as ${inner}. Name the one that you mean.`,
  },
  moving: {
    isTransient: true,
    message: (subject, _, waited) => `${subject} is still moving ${waited}, so a click could miss it.`,
  },
  disabled: {
    isTransient: true,
    message: (subject) => `${subject} is disabled. The page may want something else done first.`,
  },
  'read-only': { isTransient: true, message: (subject) => `${subject} is read-only. A click on it may open a picker.` },
  unfocused: {
    isTransient: true,
    message: (subject) => `${subject} does not take the focus, or the page moves it on. Try a click.`,
  },
  'no-field': {
    message: (subject) => `${subject} takes no text. Use click, check, select or upload, or name a field.`,
  },
  'no-toggle': { message: (subject) => `${subject} is no checkbox, radio button or switch. Use click.` },
  'no-option': {
    isTransient: true,
    message: (subject, options) => `${subject} has no such option. It offers: ${options || 'none'}.`,
  },
  'twin-options': {
    message: (subject, values) => `${subject} has several options of that name. Give one of their values: ${values}.`,
  },
  format: { message: (subject, example) => `${subject} does not take that value. Write it like this: ${example}.` },
  'waiting-form': { message: (_, name) => describeWaitingForm(name) },
  'person-only': { message: () => "Only the person may use pagewire's inspector, or the browser's own error pages." },
};

/** The message for a form that was kept from being submitted because it awaits the person. `name` is its tool's. */
export function describeWaitingForm(name = ''): string {
  const tool = JSON.stringify(name.slice(0, 200));
  return `The form ${tool} awaits the person, and was not submitted. Ask them to submit it, or call the site's tool of that name.`;
}

export function isActionabilityError(value: unknown): value is ActionabilityError {
  return typeof value === 'object' && value !== null && 'notActionable' in value;
}

/** Whether the condition may end by itself, so that the step waits and tries again. */
export function isTransient({ notActionable }: ActionabilityError): boolean {
  return Boolean(ACTIONABILITY_ERRORS[notActionable].isTransient);
}

/** Tells the agent why an element could not be used, and what to do instead. `subject` describes the element. */
export function describeActionabilityError(
  { notActionable, detail }: ActionabilityError,
  subject: string,
  waitedMs: number,
): string {
  return ACTIONABILITY_ERRORS[notActionable].message(subject, detail, `after ${Math.round(waitedMs / 100) / 10} s`);
}
