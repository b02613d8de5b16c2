// Decides which elements of a snapshot are controls, and makes their nodes.
import {
  accessibleNameOf,
  isValueRole,
  NAME_CLIP_LENGTH,
  type SnapshotControl,
  VALUE_CLIP_LENGTH,
  widgetRoleOf,
} from '../controls.js';
import { labelsOf } from '../elements.js';
import { guessNameOf } from '../guess-name.js';
import { containsNode, hasContent, isBlock } from './blocks.js';
import { fillsWindow } from './layers.js';
import { replaceInName, shownTextOf } from './marks.js';
import { type SnapshotBlock, type SnapshotNode, summarizeNodes } from './nodes.js';
import { isLivePicture } from './pictures.js';
import { isRow } from './table-rows.js';

/** An element with a click listener and more content than this uses event delegation, and is not itself a control. */
const MAX_CLICKABLE_CONTENT = { characters: 300, controls: 3 };

/** Elements that the driver has reported as having a click listener. */
export const clickListenerTargets = new WeakSet<object>();

/** The controls of one snapshot. */
export class ControlNodes {
  /** The name of each control that shows its label's text, so that the label need not. */
  readonly names = new Map<Element, string>();
  readonly #controls = new Map<Element, SnapshotControl>();
  /** Labels, and elements with an id, whose text a reading shows otherwise than the DOM has it. */
  readonly #markedLabels = new Map<Element, SnapshotBlock>();

  /**
   * Replaces a block's content with its control. Content that is too long for a name, or has controls of its own, is
   * kept. `isMarked` says that some text in the block has a `shown` form.
   */
  add(block: SnapshotBlock, element: Element, role: string | undefined, { isUnseen = false, isMarked = false }): void {
    if (!role || this.#controls.has(element)) return;
    const showsValue = isValueRole({ role });
    const maxLength = showsValue ? VALUE_CLIP_LENGTH : NAME_CLIP_LENGTH;
    const { text, lines, images, controls, frames } = summarizeNodes(block.nodes, maxLength);
    // A box that listens for its items, as a sortable list does, must not turn them into one name.
    const isList =
      block.nodes.filter((node) => isBlock(node) && node.shape === 'item').length > 1 && !widgetRoleOf(element);
    const isWhole = !controls && !frames && text.length <= maxLength && !containsNode([block], isRow) && !isList;
    const ownWords = isWhole && !showsValue ? text || images : '';
    // dom-accessibility-api gives no name to a hidden control, so use the text of the label that replaces it.
    const fallbackName = element === block.element ? ownWords : summarizeNodes(block.nodes, maxLength, true).text;
    // A clickable row gets no name, which would only repeat the row's content.
    const name = block.shape === 'row' && !widgetRoleOf(element) ? '' : accessibleNameOf(element, fallbackName);
    const control: SnapshotControl = {
      kind: 'control',
      element,
      role,
      name,
      text: !isWhole ? '' : showsValue ? lines : text,
      isUnseen,
      isFollowedByValue: !isWhole && role === 'textbox',
    };
    const shown = isWhole && isMarked ? shownTextOf(block.nodes) : '';
    if (shown && showsValue) control.shownText = shown;
    else if (shown && shown !== lines) {
      const line = shown.replaceAll('\n', ' ');
      control.shownName = name ? replaceInName(name, text, line) : line;
      if (!control.shownName) control.shownText = line;
    }
    // A picture is written after its control, so the kind of picture need not be shown as a name.
    if (isWhole && !text && /^(canvas|video|audio)( \1)*$/.test(name)) control.shownName = '';
    if (!(control.shownName ?? name) && (isWhole || showsValue)) control.guess = guessNameOf(element);
    this.register(control);
    block.nodes = [control, ...(isWhole ? picturesIn(block.nodes, name) : block.nodes)];
  }

  /** Records a control, also one that was made elsewhere. */
  register(control: SnapshotControl): void {
    this.#controls.set(control.element, control);
    this.names.set(control.element, control.name);
  }

  /** Records a block in which some text has a `shown` form, in case it labels a control. */
  noteMarkedBlock(block: SnapshotBlock): void {
    const { element } = block;
    if (element.localName === 'label' || element.hasAttribute('id')) this.#markedLabels.set(element, block);
  }

  /** Gives each control's name the marks of its label. Call it after the walk, since a label may follow its control. */
  markNamesFromLabels(): void {
    if (!this.#markedLabels.size) return;
    const mark = (element: Element, label: Element | null): void => {
      const [control, block] = [this.#controls.get(element), label && this.#markedLabels.get(label)];
      if (!control || !block || label === element) return;
      const { text } = summarizeNodes(block.nodes, NAME_CLIP_LENGTH);
      const shown = text.length <= NAME_CLIP_LENGTH ? shownTextOf(block.nodes).replaceAll('\n', ' ') : undefined;
      if (shown === text) return;
      const name = shown && replaceInName(control.shownName ?? control.name, text, shown);
      if (name) control.shownName = name;
      else this.names.delete(element);
    };
    for (const label of this.#markedLabels.keys())
      if (label instanceof HTMLLabelElement && label.control) mark(label.control, label);
    for (const element of this.#controls.keys())
      for (const id of element.getAttribute('aria-labelledby')?.split(/\s+/) ?? [])
        mark(element, (element.getRootNode() as Document).getElementById(id));
  }
}

/** The pictures in a control that its name does not stand for: gauges, charts, and images of a control with no name. */
function picturesIn(nodes: readonly SnapshotNode[], name: string): SnapshotNode[] {
  return nodes.flatMap((node) => {
    if (node.kind === 'block') return picturesIn(node.nodes, name);
    return node.kind === 'image' && ((node.description && node.text) || isLivePicture(node) || (node.picture && !name))
      ? [node]
      : [];
  });
}

/**
 * Whether this is a kind of control that pages hide, in order to draw a styled one in its label or behind it.
 * `concealer` is an ancestor that hides it, such as a closed panel, which must leave a label visible.
 */
export function isReplacedByLabel(element: Element, concealer: Element | undefined): boolean {
  if (concealer && labelsOf(element).every((label) => concealer.contains(label))) return false;
  const isStyledAway = element.matches('input:is([type=checkbox], [type=radio], [type=file]), select');
  return isStyledAway && element.parentElement?.checkVisibility({ opacityProperty: true }) === true;
}

/** Whether an element with no interactive role is a control all the same, because of a listener or its cursor. */
export function isClickable({ element, nodes, shape }: SnapshotBlock, hasOwnPointer: boolean | undefined): boolean {
  const listens = clickListenerTargets.has(element) || element.hasAttribute('onclick');
  const isMarked = hasOwnPointer || element.getAttribute('draggable') === 'true';
  if (!(listens || isMarked) || element.matches('html, body, form')) return false;
  const { text, images, controls } = summarizeNodes(nodes, MAX_CLICKABLE_CONTENT.characters);
  // Without content of its own, a wrapper around a control, a backdrop or a flat box is not a control.
  if (!text && !images && (controls || fillsWindow(element) || element.getBoundingClientRect().height < 2))
    return false;
  if (controls && !hasContentOutsideControls(nodes)) return false;
  if (isMarked) return true;
  return (
    shape !== 'list' &&
    shape !== 'table' &&
    text.length <= MAX_CLICKABLE_CONTENT.characters &&
    controls <= MAX_CLICKABLE_CONTENT.controls &&
    // A listener above a table's rows is delegated.
    !containsNode(nodes, isRow)
  );
}

function hasContentOutsideControls(nodes: readonly SnapshotNode[]): boolean {
  if (nodes[0]?.kind === 'control') return false;
  return nodes.some((node) => (node.kind === 'block' ? hasContentOutsideControls(node.nodes) : hasContent(node)));
}
