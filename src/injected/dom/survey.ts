// One walk over the document as it is drawn. Reading and finding both work on what it gives.
import { getRole } from 'dom-accessibility-api';
import { MAX_READ_DEPTH, MAX_READ_ELEMENTS } from '../../core/reading.js';
import { LONGEST_NAME, LONGEST_VALUE, nameOf, showsValue, widgetRoleOf } from './controls.js';
import { drawnChildren, elementAt, isFrame, lineageOf } from './elements.js';
import { type Block, type Piece, type Shape, summaryOf, type Words } from './pieces.js';
import { type Concealment, concealmentOf, escapes, showsText } from './sight.js';
import { cleaned } from './text.js';

/** What an element hands down. */
interface Setting {
  depth: number;
  concealment?: Concealment;
  hasPointer?: boolean;
  isInControl?: boolean;
  isFixed?: boolean;
  /** The control whose label this is in. */
  labelled?: Element;
}

/** Something that lies over the page. */
export interface Layer {
  block: Block;
  name?: string;
  isModal: boolean;
}

export interface Survey {
  page: Block;
  /** These are not in `page`. The topmost comes first. */
  layers: Layer[];
  /** The name of each control. */
  names: Map<Element, string>;
  /** What lies deeper than `page` goes. Each part is walked by itself, so that no recursion goes deeper than that. */
  deepParts: Piece[];
  /** It has more elements than are walked. */
  isCut: boolean;
}

const SHAPES = new Map<string | null, Shape>([
  ['heading', 'heading'],
  ['list', 'list'],
  ['listitem', 'item'],
  ...['table', 'grid', 'treegrid'].map((role) => [role, 'table'] as const),
  ['row', 'row'],
  ...['cell', 'gridcell', 'columnheader', 'rowheader'].map((role) => [role, 'cell'] as const),
]);
const TAG_SHAPES = new Map<string, Shape>([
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
const MOST_IN_CLICKABLE = { characters: 300, controls: 3 };

/** Elements that are known to listen for clicks. */
export const handlers = new WeakSet<object>();

export function survey(root: Element = document.documentElement): Survey {
  const surveyor = new Surveyor();
  const page: Block = { kind: 'block', shape: 'block', element: root, pieces: [] };
  // A document that a script has just opened has no root.
  if (root) surveyor.visit(root, { depth: 0 }, page.pieces);
  const deepParts: Piece[] = [];
  // The list grows as it is walked.
  for (const { element, setting } of surveyor.deferred) surveyor.visit(element, { ...setting, depth: 0 }, deepParts);
  const { names, isCut, layers } = surveyor;
  // Which is on top is the browser's to say. Where it can't, the later one usually is.
  const heightOf = ({ block, name }: Layer): number =>
    2 * Number(isUncovered(block.element)) + Number(name !== undefined);
  return { page, names, deepParts, isCut, layers: layers.reverse().sort((a, b) => heightOf(b) - heightOf(a)) };
}

class Surveyor {
  readonly layers: Layer[] = [];
  readonly names = new Map<Element, string>();
  readonly deferred: { element: Element; setting: Setting }[] = [];
  isCut = false;
  #count = 0;

  visit(element: Element, outer: Setting, into: Piece[]): void {
    const style = getComputedStyle(element);
    const { display, position } = style;
    if (display === 'none' || (display !== 'contents' && !element.checkVisibility())) return;
    if (outer.depth > MAX_READ_DEPTH) {
      this.deferred.push({ element, setting: outer });
      return;
    }
    if (++this.#count > MAX_READ_ELEMENTS) {
      this.isCut = true;
      return;
    }
    const inherited = outer.concealment && !escapes(outer.concealment, position) ? outer.concealment : undefined;
    const concealment = inherited ?? concealmentOf(element, style);
    const isVisible = style.visibility === 'visible';
    const isSeen = isVisible && !concealment;
    if (isFrame(element)) {
      if (isSeen && element.clientWidth > 1 && element.clientHeight > 1) into.push({ kind: 'frame', element });
      return;
    }

    const role = getRole(element);
    const widgetRole = widgetRoleOf(element, role);
    const labelled = (element instanceof HTMLLabelElement && element.control) || undefined;
    const setting: Setting = {
      depth: outer.depth + 1,
      concealment,
      hasPointer: style.cursor === 'pointer',
      isInControl: outer.isInControl || Boolean(labelled) || (widgetRole !== undefined && widgetRole !== 'listbox'),
      isFixed: outer.isFixed || position === 'fixed',
      labelled: labelled ?? outer.labelled,
    };
    const shape = SHAPES.get(role) ?? TAG_SHAPES.get(element.localName) ?? flowOf(display);
    const block: Block = { kind: 'block', shape, element, pieces: [] };
    const layersBefore = this.layers.length;
    if (isSeen) this.#addImage(block, role);
    if (!OPAQUE.test(element.localName) && style.contentVisibility !== 'hidden')
      this.#addChildren(block, style, setting);

    // What has faded and takes no clicks is closed, as a dialog is that stays in the page.
    const isClosed = concealment && style.pointerEvents === 'none';
    const isWithinReach = isVisible && !(isClosed && !labelsStandIn(element));
    if (widgetRole && isWithinReach) this.#addControl(block, element, widgetRole, !isSeen && !labelsStandIn(element));
    else if (labelled && isSeen && !isDrawn(labelled)) this.#addControl(block, labelled, widgetRoleOf(labelled), false);
    else if (isSeen && !setting.isInControl && isClickable(block, setting.hasPointer && !outer.hasPointer))
      this.#addControl(block, element, role?.replace(/^(none|presentation)$/, '') || 'generic', false);

    if (!block.pieces.length && shape === 'inline') return;
    const layer = isSeen && layerOf(block, role, setting, position);
    if (layer) this.layers.splice(layersBefore, 0, layer);
    else into.push(block);
  }

  #addChildren(
    { element, pieces }: Pick<Block, 'element' | 'pieces'>,
    style: CSSStyleDeclaration,
    setting: Setting,
  ): void {
    let look: Pick<Words, 'keepsLines'> | false | undefined;
    for (const child of drawnChildren(element)) {
      if (child instanceof HTMLFormElement && hidesMembers(child))
        this.#addChildren({ element: child, pieces }, style, setting);
      else if (child instanceof Element) this.visit(child, setting, pieces);
      if (!(child instanceof Text) || setting.concealment) continue;
      look ??= showsText(style) && { keepsLines: /^(pre|break)/.test(style.whiteSpace) };
      if (look) pieces.push({ kind: 'words', text: cleaned(child.data), labelled: setting.labelled, ...look });
    }
  }

  #addImage({ element, pieces }: Block, role: string | null): void {
    if (role !== 'img' && role !== 'progressbar' && !/^(canvas|video|audio|meter)$/.test(element.localName)) return;
    const value = element.getAttribute('aria-valuenow') ?? element.getAttribute('value') ?? '';
    const text = role === 'img' ? nameOf(element) : `${role ?? element.localName} ${nameOf(element)} ${value}`;
    if (text) pieces.push({ kind: 'image', text });
  }

  /** A control takes the place of what is in it, unless that is more than a name can tell. */
  #addControl(block: Block, element: Element, role: string | undefined, isUnseen: boolean): void {
    if (!role || this.names.has(element)) return;
    const longest = showsValue({ role }) ? LONGEST_VALUE : LONGEST_NAME;
    const { text, lines, images, controls, frames } = summaryOf(block.pieces, longest);
    const isWhole = !controls && !frames && text.length <= longest && block.shape !== 'row' && block.shape !== 'table';
    const ownWords = isWhole && !showsValue({ role }) ? text || images : '';
    // The library gives no name to a control that is hidden behind its label.
    const standIn = element === block.element ? ownWords : summaryOf(block.pieces, longest, true).text;
    // A row's name would be the row once more.
    const name = block.shape === 'row' && !widgetRoleOf(element) ? '' : nameOf(element, standIn);
    const control = {
      kind: 'control',
      element,
      role,
      name,
      text: !isWhole ? '' : showsValue({ role }) ? lines : text,
      isUnseen,
    } as const;
    this.names.set(element, name);
    block.pieces = isWhole ? [control] : [control, ...block.pieces];
  }
}

/** A form's fields take the place of its members of the same name. */
function hidesMembers(form: HTMLFormElement): boolean {
  return USED_MEMBERS.some((name) => Object.hasOwn(form, name));
}

function flowOf(display: string): Shape {
  if (display === 'inline' || display === 'contents' || display.startsWith('ruby')) return 'inline';
  return display.startsWith('inline') || display === 'table-cell' || display === 'math' ? 'spaced' : 'block';
}

function isDrawn(element: Element): boolean {
  return element.checkVisibility({ visibilityProperty: true });
}

/** Pages hide these, and draw a better-looking one in their label or behind them. */
function labelsStandIn(element: Element): boolean {
  const isStyledAway = element.matches('input:is([type=checkbox], [type=radio], [type=file]), select');
  return isStyledAway && element.parentElement?.checkVisibility({ opacityProperty: true }) === true;
}

function isClickable({ element, pieces, shape }: Block, hasOwnPointer: boolean | undefined): boolean {
  const listens = handlers.has(element) || element.hasAttribute('onclick');
  const isMarked = hasOwnPointer || element.getAttribute('draggable') === 'true';
  if (!(listens || isMarked) || element.matches('html, body, form')) return false;
  const { text, images, controls } = summaryOf(pieces, MOST_IN_CLICKABLE.characters);
  // A wrapper round a control adds nothing to it, and neither a backdrop nor an empty box is a control.
  if (!text && !images && (controls || fillsWindow(element) || element.getBoundingClientRect().height < 2))
    return false;
  if (isMarked) return true;
  return (
    shape !== 'list' &&
    shape !== 'table' &&
    text.length <= MOST_IN_CLICKABLE.characters &&
    controls <= MOST_IN_CLICKABLE.controls
  );
}

function layerOf(block: Block, role: string | null, { isFixed }: Setting, position: string): Layer | undefined {
  const { element, pieces } = block;
  const isDialog = role === 'dialog' || role === 'alertdialog';
  if (!isDialog && position !== 'fixed') return undefined;
  const { text, controls, frames } = summaryOf(pieces, 1);
  if (!text && !controls && !frames) return undefined;
  if (!isDialog) return fillsWindow(element) ? { block, isModal: true } : undefined;
  const isModal = element.matches(':modal, [aria-modal=true]') || fillsWindow(element);
  return isModal || isFixed || position === 'absolute' ? { block, name: nameOf(element), isModal } : undefined;
}

function isUncovered(element: Element): boolean {
  const { left, top, right, bottom } = element.getBoundingClientRect();
  const middle = (from: number, to: number, most: number): number => (Math.max(from, 0) + Math.min(to, most)) / 2;
  const hit = elementAt(middle(left, right, innerWidth), middle(top, bottom, innerHeight));
  return hit !== undefined && lineageOf(hit).includes(element);
}

function fillsWindow(element: Element): boolean {
  const { width, height } = element.getBoundingClientRect();
  const { pointerEvents, zIndex } = getComputedStyle(element);
  return width >= 0.9 * innerWidth && height >= 0.9 * innerHeight && pointerEvents !== 'none' && !(Number(zIndex) < 0);
}
