// One walk over the document as it is drawn. Reading and finding both work on what it gives.
import { getRole } from 'dom-accessibility-api';
import { MAX_SNAPSHOT_DEPTH, MAX_SNAPSHOT_ELEMENTS } from '../../core/snapshot.js';
import { accessibleNameOf, isValueRole, NAME_CLIP_LENGTH, VALUE_CLIP_LENGTH, widgetRoleOf } from './controls.js';
import { elementAtPoint, isFrameElement, renderedChildren, selfAndAncestors } from './elements.js';
import {
  type BlockShape,
  type SnapshotBlock,
  type SnapshotNode,
  type SnapshotText,
  summarizeNodes,
} from './snapshot-nodes.js';
import { stripInvisible } from './text.js';
import { type Concealment, concealmentOf, escapesConcealment, isTextPainted } from './visibility.js';

/** What an element hands down. */
interface InheritedState {
  depth: number;
  concealment?: Concealment;
  hasPointer?: boolean;
  isInControl?: boolean;
  isFixed?: boolean;
  /** The control whose label this is in. */
  labelled?: Element;
}

/** Something that lies over the page. */
export interface SnapshotLayer {
  block: SnapshotBlock;
  name?: string;
  isModal: boolean;
}

export interface DomSnapshot {
  page: SnapshotBlock;
  /** These are not in `page`. The topmost comes first. */
  layers: SnapshotLayer[];
  /** The name of each control. */
  names: Map<Element, string>;
  /** What lies deeper than `page` goes. Each part is walked by itself, so that no recursion goes deeper than that. */
  deepParts: SnapshotNode[];
  /** It has more elements than are walked. */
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
/** Their children are not drawn. */
const OPAQUE = /^(input|select|textarea|img|canvas|video|audio|progress|meter|defs|symbol|clipPath|mask|pattern)$/;
const USED_MEMBERS = ['getAttribute', 'hasAttribute', 'matches', 'localName', 'checkVisibility', 'childNodes'];
/** With more in it, what listens for clicks is a part of the page that listens for its children. */
const MAX_CLICKABLE_CONTENT = { characters: 300, controls: 3 };

/** Elements that are known to listen for clicks. */
export const clickListenerTargets = new WeakSet<object>();

export function takeSnapshot(root: Element = document.documentElement): DomSnapshot {
  const builder = new SnapshotBuilder();
  const page: SnapshotBlock = { kind: 'block', shape: 'block', element: root, nodes: [] };
  // A document that a script has just opened has no root.
  if (root) builder.visit(root, { depth: 0 }, page.nodes);
  const deepParts: SnapshotNode[] = [];
  // The list grows as it is walked.
  for (const { element, state } of builder.deferred) builder.visit(element, { ...state, depth: 0 }, deepParts);
  const { names, isTruncated, layers } = builder;
  // Which is on top is the browser's to say. Where it can't, the later one usually is.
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

    const role = getRole(element);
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
    if (!OPAQUE.test(element.localName) && style.contentVisibility !== 'hidden') this.#addChildren(block, style, state);

    // What has faded and takes no clicks is closed, as a dialog is that stays in the page.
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

  /** A control takes the place of what is in it, unless that is more than a name can tell. */
  #addControl(block: SnapshotBlock, element: Element, role: string | undefined, isUnseen: boolean): void {
    if (!role || this.names.has(element)) return;
    const maxLength = isValueRole({ role }) ? VALUE_CLIP_LENGTH : NAME_CLIP_LENGTH;
    const { text, lines, images, controls, frames } = summarizeNodes(block.nodes, maxLength);
    const isWhole =
      !controls && !frames && text.length <= maxLength && block.shape !== 'row' && block.shape !== 'table';
    const ownWords = isWhole && !isValueRole({ role }) ? text || images : '';
    // The library gives no name to a control that is hidden behind its label.
    const fallbackName = element === block.element ? ownWords : summarizeNodes(block.nodes, maxLength, true).text;
    // A row's name would be the row once more.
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

/** A form's fields take the place of its members of the same name. */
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

/** Pages hide these, and draw a better-looking one in their label or behind them. */
function isReplacedByLabel(element: Element): boolean {
  const isStyledAway = element.matches('input:is([type=checkbox], [type=radio], [type=file]), select');
  return isStyledAway && element.parentElement?.checkVisibility({ opacityProperty: true }) === true;
}

function isClickable({ element, nodes, shape }: SnapshotBlock, hasOwnPointer: boolean | undefined): boolean {
  const listens = clickListenerTargets.has(element) || element.hasAttribute('onclick');
  const isMarked = hasOwnPointer || element.getAttribute('draggable') === 'true';
  if (!(listens || isMarked) || element.matches('html, body, form')) return false;
  const { text, images, controls } = summarizeNodes(nodes, MAX_CLICKABLE_CONTENT.characters);
  // A wrapper round a control adds nothing to it, and neither a backdrop nor an empty box is a control.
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
