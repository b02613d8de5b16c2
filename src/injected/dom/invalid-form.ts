// Notices when the browser keeps a form from being submitted because a field is invalid. It says so in a bubble that is
// no part of the page.

/** Call it as a click begins. Enter in a field clicks the form's default button too. */
export function watchFormValidation(
  click: Event,
  signal: AbortSignal,
  onInvalid: (field: HTMLInputElement) => void,
): void {
  const button = click.composedPath().find(isSubmitButton);
  if (!button?.form) return;
  // A field that is named "elements" hides that member of its form.
  const elements = [...Reflect.get(HTMLFormElement.prototype, 'elements', button.form)] as HTMLInputElement[];
  // A field that the click's own handler empties, after taking its text, does not count.
  const field = elements.find(({ willValidate, validity }) => willValidate && !validity?.valid);
  if (!field) return;
  const ended = new AbortController();
  const options = { capture: true, signal: AbortSignal.any([signal, ended.signal]) };
  button.getRootNode().addEventListener('submit', () => ended.abort(), options);
  // The page's own `checkValidity()` fires this event too, but during the click or after preventing it.
  const report = (): void => {
    if (click.eventPhase !== Event.NONE) return;
    ended.abort();
    if (!click.defaultPrevented) onInvalid(field);
  };
  field.addEventListener('invalid', report, options);
}

function isSubmitButton(node: EventTarget): node is HTMLButtonElement {
  return (node instanceof HTMLButtonElement || node instanceof HTMLInputElement) && /^(submit|image)$/.test(node.type);
}
