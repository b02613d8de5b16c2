// Describes elements for messages.

import { roleOf } from './aria.js';
import { accessibleNameOf, formatControl, isValueRole, type SnapshotControl, widgetRoleOf } from './controls.js';
import { boundingBoxOf } from './dom-text.js';
import { renderedChildren, selfAndAncestors } from './elements.js';
import { guessNameOf } from './guess-name.js';
import { summarizeNodes } from './snapshot/nodes.js';
import { takeSnapshot } from './snapshot/take-snapshot.js';
import { normalizeWhitespace, quoteAndClip } from './text.js';

/** How much of an element's text, or of the text around it, a message has. */
export const CONTEXT_LENGTH = 80;
/** An ancestor with more text than this is too large to say where an element is. */
const MAX_PLACE_TEXT = 500;
/** Elements without an ARIA role that are known by their tag. */
const TAG_AS_ROLE = /^(canvas|svg|video|audio|iframe)$/;

/** Formats an element for a message, as `[e7 button "Save"]`, or without a name as `[e7 button] in "Sencha £4"`. */
export function describeElement(element: Element): string {
  const control = asControl(element);
  const line = formatControl(control, false);
  return control.name || control.role === 'document' ? line : `${line} ${placeOf(element)}`;
}

/** As `describeElement`, always with the place, to tell the element from others like it. */
export function describeElementWithPlace(element: Element): string {
  return `${formatControl(asControl(element), false)} ${placeOf(element)}`;
}

/** Describes what covers a target: the whole dialog or banner, rather than the part of it that the hit test found. */
export function describeCoveringElement(hit: Element, target: Element): string {
  const own = selfAndAncestors(target);
  const ancestors = selfAndAncestors(hit).filter((each) => !own.includes(each));
  const cover =
    ancestors.find((each) => /dialog$/.test(roleOf(each) ?? '')) ??
    ancestors.findLast((each) => /fixed|sticky/.test(getComputedStyle(each).position)) ??
    ancestors.find((each) => widgetRoleOf(each)) ??
    hit;
  // For a backdrop, describe the dialog inside it. If the backdrop is empty, describe the topmost dialog.
  const { block } = takeSnapshot(cover).layers[0] ?? ((!textIn(cover) && takeSnapshot().layers[0]) || {});
  return describeElement(block?.element ?? cover);
}

function asControl(element: Element): SnapshotControl {
  const control = { kind: 'control', element, text: '' } as const;
  const widgetRole = element instanceof HTMLFormElement ? undefined : widgetRoleOf(element);
  if (!widgetRole && (element === document.body || element === document.documentElement))
    return { ...control, role: 'document', name: normalizeWhitespace(document.title) };
  // The fields of a form can shadow any of its methods.
  if (element instanceof HTMLFormElement) return { ...control, role: 'form', name: '' };
  const role = widgetRole ?? roleOf(element) ?? TAG_AS_ROLE.exec(element.localName)?.[0] ?? 'generic';
  const name = accessibleNameOf(element, isValueRole({ role }) ? '' : textIn(element));
  return { ...control, role, name, guess: name || !widgetRole ? undefined : guessNameOf(element) };
}

/** The nearest text around an element, or else its position. */
function placeOf(element: Element): string {
  const own = textIn(element);
  for (const each of selfAndAncestors(element).slice(1)) {
    if (each === document.body || normalizeWhitespace(each.textContent ?? '').length > MAX_PLACE_TEXT) break;
    const text = textIn(each);
    if (text !== own) return `in ${quoteAndClip(text, CONTEXT_LENGTH)}`;
  }
  const { x, y, width, height } = boundingBoxOf(element);
  if (!width && !height) return 'that is not shown';
  return `centered at ${Math.round(x + width / 2)},${Math.round(y + height / 2)}${window === top ? '' : ' of its frame'}`;
}

function textIn(element: Element): string {
  if (element instanceof HTMLFormElement)
    return normalizeWhitespace(
      [...renderedChildren(element)]
        .filter((each) => each instanceof Element)
        .map(textIn)
        .join(' '),
    );
  const { page, layers } = takeSnapshot(element);
  return summarizeNodes([...layers.map(({ block }) => block), page], CONTEXT_LENGTH, true).text;
}
