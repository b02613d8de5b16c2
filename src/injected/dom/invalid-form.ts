// Detects that the browser refused to submit a form because a field is invalid. The browser's message is in a bubble
// outside the DOM, so no snapshot shows it.

/**
 * Calls `onInvalid` if this click on a submit button fails validation. Call it while the click is in its capture phase.
 * Enter in a field also clicks the form's default button.
 */
export function watchFormValidation(
  click: Event,
  signal: AbortSignal,
  onInvalid: (field: HTMLInputElement) => void,
): void {
  const button = click.composedPath().find(isSubmitButton);
  if (!button?.form) return;
  // Read through the prototype, because a field named "elements" would shadow the property.
  const elements = [...Reflect.get(HTMLFormElement.prototype, 'elements', button.form)] as HTMLInputElement[];
  // Validity is read before the page's click handler runs, so a field that the handler reads and then clears is not
  // reported.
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
