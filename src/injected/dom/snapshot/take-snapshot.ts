// Walks the rendered DOM once and builds a snapshot. Both reading a page and locating an element start from it.

import { MAX_SNAPSHOT_DEPTH, MAX_SNAPSHOT_ELEMENTS } from '../../../core/snapshot.js';
import { roleOf } from '../aria.js';
import { accessibleNameOf, isValueRole, NAME_CLIP_LENGTH, VALUE_CLIP_LENGTH, widgetRoleOf } from '../controls.js';
import { elementAtPoint, isFrameElement, renderedChildren, selfAndAncestors } from '../elements.js';
import { stripInvisible } from '../text.js';
import { arrangeBlock } from './arrange.js';
import { readCodeEditor } from './code-editors.js';
import { type BlockShape, type SnapshotBlock, type SnapshotNode, type SnapshotText, summarizeNodes } from './nodes.js';
import { type Concealment, concealmentOf, escapesConcealment, isTextPainted } from './visibility.js';

/** The state that an element passes to its children during the walk. */
interface InheritedState {
  depth: number;
  concealment?: Concealment;
  hasPointer?: boolean;
  isInControl?: boolean;
  isFixed?: boolean;
  /** The control whose `<label>` encloses this element. */
  labelled?: Element;
}

/** A dialog or full-window overlay in front of the page. */
export interface SnapshotLayer {
  block: SnapshotBlock;
  name?: string;
  isModal: boolean;
}

/** The visible content of a document, as a tree of blocks, texts and controls. */
export interface DomSnapshot {
  page: SnapshotBlock;
  /** Dialogs and overlays, topmost first. They are not part of `page`. */
  layers: SnapshotLayer[];
  /** The name of each control. */
  names: Map<Element, string>;
  /** Content nested beyond the depth limit. Each part is walked separately, which bounds the recursion. */
  deepParts: SnapshotNode[];
  /** The document has more elements than the walk visits. */
  isTruncated: boolean;
}

const SHAPES = new Map<string | null, BlockShape>([
  ['heading', 'heading'],
  ['list', 'list'],
  ['listitem', 'item'],
  ...['table', 'grid', 'treegrid'].map((role) => [role, 'table'] as const),
  ['row', 'row'],
  ...['cell', 'gridcell', 'columnheader', 'rowheader'].map((role) => [role, 'cell'] as const),
]);
const TAG_SHAPES = new Map<string, BlockShape>([
  ['p', 'paragraph'],
  ['pre', 'code'],
  ['br', 'block'],
  ['s', 'struck'],
  ['del', 'struck'],
]);
/** Elements whose children are not rendered. */
const OPAQUE = /^(input|select|textarea|img|canvas|video|audio|progress|meter|defs|symbol|clipPath|mask|pattern)$/;
const USED_MEMBERS = ['getAttribute', 'hasAttribute', 'matches', 'localName', 'checkVisibility', 'childNodes'];
/** An element with a click listener and more content than this uses event delegation, and is not itself a control. */
const MAX_CLICKABLE_CONTENT = { characters: 300, controls: 3 };

/** Elements that the driver has reported as having a click listener. */
export const clickListenerTargets = new WeakSet<object>();

/** Walks the rendered DOM under `root`, and returns its visible text, controls, frames and dialogs. */
export function takeSnapshot(root: Element = document.documentElement): DomSnapshot {
  const builder = new SnapshotBuilder();
  const page: SnapshotBlock = { kind: 'block', shape: 'block', element: root, nodes: [] };
  // Right after `document.open()` there is no root element.
  if (root) builder.visit(root, { depth: 0 }, page.nodes);
  const deepParts: SnapshotNode[] = [];
  // Visiting a deferred element may add more to this list.
  for (const { element, state } of builder.deferred) builder.visit(element, { ...state, depth: 0 }, deepParts);
  const { names, isTruncated, layers } = builder;
  // A hit test decides which layer is on top. If it can't, the later one in the document usually is.
  const heightOf = ({ block, name }: SnapshotLayer): number =>
    2 * Number(isUncovered(block.element)) + Number(name !== undefined);
  return { page, names, deepParts, isTruncated, layers: layers.reverse().sort((a, b) => heightOf(b) - heightOf(a)) };
}

class SnapshotBuilder {
  readonly layers: SnapshotLayer[] = [];
  readonly names = new Map<Element, string>();
  readonly deferred: { element: Element; state: InheritedState }[] = [];
  isTruncated = false;
  #count = 0;

  visit(element: Element, outer: InheritedState, into: SnapshotNode[]): void {
    const style = getComputedStyle(element);
    const { display, position } = style;
    if (display === 'none' || (display !== 'contents' && !element.checkVisibility())) return;
    if (outer.depth > MAX_SNAPSHOT_DEPTH) {
      this.deferred.push({ element, state: outer });
      return;
    }
    if (++this.#count > MAX_SNAPSHOT_ELEMENTS) {
      this.isTruncated = true;
      return;
    }
    const inherited =
      outer.concealment && !escapesConcealment(outer.concealment, position) ? outer.concealment : undefined;
    const concealment = inherited ?? concealmentOf(element, style);
    const isVisible = style.visibility === 'visible';
    const isSeen = isVisible && !concealment;
    if (isFrameElement(element)) {
      if (isSeen && element.clientWidth > 1 && element.clientHeight > 1) into.push({ kind: 'frame', element });
      return;
    }

    const role = roleOf(element);
    const widgetRole = widgetRoleOf(element, role);
    const labelled = (element instanceof HTMLLabelElement && element.control) || undefined;
    const state: InheritedState = {
      depth: outer.depth + 1,
      concealment,
      hasPointer: style.cursor === 'pointer',
      isInControl: outer.isInControl || Boolean(labelled) || (widgetRole !== undefined && widgetRole !== 'listbox'),
      isFixed: outer.isFixed || position === 'fixed',
      labelled: labelled ?? outer.labelled,
    };
    const shape = SHAPES.get(role) ?? TAG_SHAPES.get(element.localName) ?? shapeOfDisplay(display);
    const block: SnapshotBlock = { kind: 'block', shape, element, nodes: [] };
    const layersBefore = this.layers.length;
    if (isSeen) this.#addImage(block, role);
    const editor = isSeen ? readCodeEditor(element) : undefined;
    if (editor) {
      for (const node of editor) if (node.kind === 'control') this.names.set(node.element, node.name);
      into.push({ ...block, nodes: editor });
      return;
    }
    if (!OPAQUE.test(element.localName) && style.contentVisibility !== 'hidden') this.#addChildren(block, style, state);
    arrangeBlock(block, role, style, display);

    // An invisible element that also ignores the pointer is closed, like a dialog that stays in the DOM.
    const isClosed = concealment && style.pointerEvents === 'none';
    const isReachable = isVisible && !(isClosed && !isReplacedByLabel(element));
    if (widgetRole && isReachable) this.#addControl(block, element, widgetRole, !isSeen && !isReplacedByLabel(element));
    else if (labelled && isSeen && !isRendered(labelled))
      this.#addControl(block, labelled, widgetRoleOf(labelled), false);
    else if (isSeen && !state.isInControl && isClickable(block, state.hasPointer && !outer.hasPointer))
      this.#addControl(block, element, role?.replace(/^(none|presentation)$/, '') || 'generic', false);

    if (!block.nodes.length && shape === 'inline') return;
    const layer = isSeen && layerOf(block, role, state, position);
    if (layer) this.layers.splice(layersBefore, 0, layer);
    else into.push(block);
  }

  #addChildren(
    { element, nodes }: Pick<SnapshotBlock, 'element' | 'nodes'>,
    style: CSSStyleDeclaration,
    state: InheritedState,
  ): void {
    let textStyle: Pick<SnapshotText, 'keepsLines'> | false | undefined;
    for (const child of renderedChildren(element)) {
      if (child instanceof HTMLFormElement && shadowsDomMembers(child))
        this.#addChildren({ element: child, nodes }, style, state);
      else if (child instanceof Element) this.visit(child, state, nodes);
      if (!(child instanceof Text) || state.concealment) continue;
      textStyle ??= isTextPainted(style) && { keepsLines: /^(pre|break)/.test(style.whiteSpace) };
      if (textStyle)
        nodes.push({ kind: 'words', text: stripInvisible(child.data), labelled: state.labelled, ...textStyle });
    }
  }

  #addImage({ element, nodes }: SnapshotBlock, role: string | null): void {
    if (role !== 'img' && role !== 'progressbar' && !/^(canvas|video|audio|meter)$/.test(element.localName)) return;
    const value = element.getAttribute('aria-valuenow') ?? element.getAttribute('value') ?? '';
    const text =
      role === 'img' ? accessibleNameOf(element) : `${role ?? element.localName} ${accessibleNameOf(element)} ${value}`;
    if (text) nodes.push({ kind: 'image', text });
  }

  /**
   * Replaces a block's content with its control. Content that is too long for a name, or has controls of its own, is
   * kept.
   */
  #addControl(block: SnapshotBlock, element: Element, role: string | undefined, isUnseen: boolean): void {
    if (!role || this.names.has(element)) return;
    const maxLength = isValueRole({ role }) ? VALUE_CLIP_LENGTH : NAME_CLIP_LENGTH;
    const { text, lines, images, controls, frames } = summarizeNodes(block.nodes, maxLength);
    const isWhole =
      !controls && !frames && text.length <= maxLength && block.shape !== 'row' && block.shape !== 'table';
    const ownWords = isWhole && !isValueRole({ role }) ? text || images : '';
    // dom-accessibility-api gives no name to a hidden control, so use the text of the label that replaces it.
    const fallbackName = element === block.element ? ownWords : summarizeNodes(block.nodes, maxLength, true).text;
    // A clickable row gets no name, which would only repeat the row's content.
    const name = block.shape === 'row' && !widgetRoleOf(element) ? '' : accessibleNameOf(element, fallbackName);
    const control = {
      kind: 'control',
      element,
      role,
      name,
      text: !isWhole ? '' : isValueRole({ role }) ? lines : text,
      isUnseen,
    } as const;
    this.names.set(element, name);
    block.nodes = isWhole ? [control] : [control, ...block.nodes];
  }
}

/** Whether the form has a field whose name shadows a DOM member that the walk uses. */
function shadowsDomMembers(form: HTMLFormElement): boolean {
  return USED_MEMBERS.some((name) => Object.hasOwn(form, name));
}

function shapeOfDisplay(display: string): BlockShape {
  if (display === 'inline' || display === 'contents' || display.startsWith('ruby')) return 'inline';
  return display.startsWith('inline') || display === 'table-cell' || display === 'math' ? 'spaced' : 'block';
}

function isRendered(element: Element): boolean {
  return element.checkVisibility({ visibilityProperty: true });
}

/** Whether this is a kind of control that pages hide, in order to draw a styled one in its label or behind it. */
function isReplacedByLabel(element: Element): boolean {
  const isStyledAway = element.matches('input:is([type=checkbox], [type=radio], [type=file]), select');
  return isStyledAway && element.parentElement?.checkVisibility({ opacityProperty: true }) === true;
}

function isClickable({ element, nodes, shape }: SnapshotBlock, hasOwnPointer: boolean | undefined): boolean {
  const listens = clickListenerTargets.has(element) || element.hasAttribute('onclick');
  const isMarked = hasOwnPointer || element.getAttribute('draggable') === 'true';
  if (!(listens || isMarked) || element.matches('html, body, form')) return false;
  const { text, images, controls } = summarizeNodes(nodes, MAX_CLICKABLE_CONTENT.characters);
  // Without content of its own, a wrapper around a control, a backdrop or a flat box is not a control.
  if (!text && !images && (controls || fillsWindow(element) || element.getBoundingClientRect().height < 2))
    return false;
  if (isMarked) return true;
  return (
    shape !== 'list' &&
    shape !== 'table' &&
    text.length <= MAX_CLICKABLE_CONTENT.characters &&
    controls <= MAX_CLICKABLE_CONTENT.controls
  );
}

function layerOf(
  block: SnapshotBlock,
  role: string | null,
  { isFixed }: InheritedState,
  position: string,
): SnapshotLayer | undefined {
  const { element, nodes } = block;
  const isDialog = role === 'dialog' || role === 'alertdialog';
  if (!isDialog && position !== 'fixed') return undefined;
  const { text, controls, frames } = summarizeNodes(nodes, 1);
  if (!text && !controls && !frames) return undefined;
  if (!isDialog) return fillsWindow(element) ? { block, isModal: true } : undefined;
  const isModal = element.matches(':modal, [aria-modal=true]') || fillsWindow(element);
  return isModal || isFixed || position === 'absolute'
    ? { block, name: accessibleNameOf(element), isModal }
    : undefined;
}

function isUncovered(element: Element): boolean {
  const { left, top, right, bottom } = element.getBoundingClientRect();
  const middle = (from: number, to: number, most: number): number => (Math.max(from, 0) + Math.min(to, most)) / 2;
  const hit = elementAtPoint(middle(left, right, innerWidth), middle(top, bottom, innerHeight));
  return hit !== undefined && selfAndAncestors(hit).includes(element);
}

function fillsWindow(element: Element): boolean {
  const { width, height } = element.getBoundingClientRect();
  const { pointerEvents, zIndex } = getComputedStyle(element);
  return width >= 0.9 * innerWidth && height >= 0.9 * innerHeight && pointerEvents !== 'none' && !(Number(zIndex) < 0);
}
