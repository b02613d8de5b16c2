// A double click, or an Enter that is held down, is one press. The second would send the same thing again, or land on
// whatever has taken the first one's place.

const PRESSES = ['keydown', 'mousedown', 'click'];

/** Ignores the second click of a double click, and a held Enter, on the buttons and fields within `root`. */
export function ignoreRepeatedPresses(root: Node): void {
  const onClick = (event: Event): void => {
    if (isRepeat(event) && (event.target as Element).closest('button')) swallow(event);
  };
  const onKey = (event: Event): void => {
    const { key, ctrlKey, metaKey, target } = event as KeyboardEvent;
    const isNewLine = target instanceof HTMLTextAreaElement && !ctrlKey && !metaKey;
    if (key === 'Enter' && isRepeat(event) && !isNewLine) swallow(event);
  };
  root.addEventListener('click', onClick, true);
  root.addEventListener('keydown', onKey, true);
}

/**
 * Ignores the rest of a double click or a held key in the whole window, until the next new press. Call it from a button
 * that uncovers a page or moves the focus.
 */
export function ignoreRestOfPress(view: Window): void {
  for (const type of PRESSES) view.addEventListener(type, onLaterPress, true);
}

function onLaterPress(event: Event): void {
  if (isRepeat(event)) swallow(event);
  else if (event.type !== 'click')
    for (const type of PRESSES) event.currentTarget?.removeEventListener(type, onLaterPress, true);
}

function isRepeat(event: Event): boolean {
  return (event as KeyboardEvent).repeat || (event as MouseEvent).detail > 1;
}

function swallow(event: Event): void {
  event.preventDefault();
  event.stopPropagation();
}
