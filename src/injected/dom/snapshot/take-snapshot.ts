// Walks the rendered DOM once and builds a snapshot. Both reading a page and locating an element start from it.
import { ELEMENT_MARK } from '../../../core/injected-script.js';
import { MAX_SNAPSHOT_DEPTH, MAX_SNAPSHOT_ELEMENTS } from '../../../core/snapshot.js';
import { roleOf } from '../aria.js';
import { widgetRoleOf } from '../controls.js';
import { contentBoxesOf, elementIdOf, isFrameElement, renderedChildren } from '../elements.js';
import { arrangeBlock } from './arrange.js';
import { hasContent } from './blocks.js';
import { BoxCharts } from './box-charts.js';
import { builtInControlsOf } from './built-in-controls.js';
import { readCodeEditor } from './code-editors.js';
import { ControlNodes, isClickable, isReplacedByLabel } from './control-nodes.js';
import { layerOf, type SnapshotLayer, sortLayers } from './layers.js';
import { appendToLastText, drawnText } from './marks.js';
import { formulaOf } from './math.js';
import type { BlockShape, SnapshotBlock, SnapshotNode } from './nodes.js';
import { iconNodeOf, imageNodeOf } from './pictures.js';
import { chanceOfScrollReveal } from './scroll-reveal.js';
import { type TextContainer, TextNodes } from './text-nodes.js';
import { editMarkOf, scriptMarkOf, statusColorOf } from './text-style.js';
import { type Concealment, concealmentOf, escapesConcealment, skipsContent } from './visibility.js';

/** An element of the walk, with the state that it passes to its children. */
interface WalkState extends TextContainer {
  parent?: WalkState;
  className: string;
  depth: number;
  concealment?: Concealment;
  isVisible: boolean;
  /** It is, or is inside, an element that is likely to appear on scrolling. */
  appearsOnScroll: boolean;
  hasPointer: boolean;
  isInControl: boolean;
  isFixed: boolean;
}

/** The visible content of a document, as a tree of blocks, texts and controls. */
export interface DomSnapshot {
  page: SnapshotBlock;
  /** Dialogs and overlays, topmost first. They are not part of `page`. */
  layers: SnapshotLayer[];
  /** The name of each control that shows its label's text. */
  names: Map<Element, string>;
  /** Content nested beyond the depth limit. Each part is walked separately, which bounds the recursion. */
  deepParts: SnapshotNode[];
  /** The elements whose text is left out because it has the color of its background. */
  unreadable: ReadonlySet<Element>;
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
  ['wbr', 'inline'],
  ['blockquote', 'quote'],
  // The labels of a chart.
  ['text', 'spaced'],
]);
/** Elements whose children are not rendered. */
const OPAQUE = /^(input|select|textarea|img|canvas|video|audio|progress|meter|defs|symbol|clipPath|mask|pattern)$/;
const USED_MEMBERS = ['getAttribute', 'hasAttribute', 'matches', 'localName', 'checkVisibility', 'childNodes'];

/** A computed style is live. Making one anew for each element, and collecting it afterwards, is a tenth of a walk. */
const computedStyles = new WeakMap<Element, CSSStyleDeclaration>();

/** Walks the rendered DOM under `root`, and returns its visible text, controls, frames and dialogs. */
export function takeSnapshot(root: Element = document.documentElement): DomSnapshot {
  const builder = new SnapshotBuilder(root);
  const page: SnapshotBlock = { kind: 'block', shape: 'block', element: root, nodes: [] };
  // Right after `document.open()` there is no root element.
  if (root) builder.visit(root, undefined, page.nodes);
  const deepParts: SnapshotNode[] = [];
  // Visiting a deferred element may add more to this list.
  for (const { element, outer } of builder.deferred)
    builder.visit(element, { ...outer, depth: 0, parent: undefined }, deepParts);
  const { controls, texts, isTruncated, layers } = builder;
  controls.markNamesFromLabels();
  return {
    page,
    names: controls.names,
    deepParts,
    unreadable: texts.unreadable,
    isTruncated,
    layers: sortLayers(layers),
  };
}

function nodesOf(element: Element): SnapshotNode[] {
  const { page, layers } = takeSnapshot(element);
  return [...layers.map(({ block }) => block), ...page.nodes];
}

class SnapshotBuilder {
  readonly layers: SnapshotLayer[] = [];
  readonly controls = new ControlNodes();
  readonly deferred: { element: Element; outer: WalkState }[] = [];
  isTruncated = false;
  readonly texts: TextNodes;
  readonly #charts = new BoxCharts();
  #count = 0;

  constructor(root: Element | undefined) {
    this.texts = new TextNodes(root);
  }

  visit(element: Element, outer: WalkState | undefined, into: SnapshotNode[]): void {
    const style = computedStyleOf(element);
    // What is read for every element goes through `getPropertyValue`, which takes a third less time than a property.
    const display = style.getPropertyValue('display');
    if (display === 'none' || (display !== 'contents' && !element.checkVisibility())) return;
    if (outer && outer.depth > MAX_SNAPSHOT_DEPTH) {
      this.deferred.push({ element, outer });
      return;
    }
    if (++this.#count > MAX_SNAPSHOT_ELEMENTS) {
      this.isTruncated = true;
      return;
    }
    const position = style.getPropertyValue('position');
    const tag = element.localName;
    const className = element.getAttribute('class') ?? '';
    const role = roleOf(element);
    const widgetRole = widgetRoleOf(element, role);
    const labelled = (tag === 'label' && (element as HTMLLabelElement).control) || undefined;
    const { concealment, isVisible, reveal } = visibilityOf(element, style, display, position, outer);
    const state: WalkState = {
      element,
      style,
      display,
      position,
      className,
      parent: outer,
      depth: (outer?.depth ?? 0) + 1,
      concealment,
      isVisible,
      appearsOnScroll: reveal === 'likely' || (outer?.appearsOnScroll ?? false),
      hasPointer: style.getPropertyValue('cursor') === 'pointer',
      isInControl: outer?.isInControl || Boolean(labelled) || (widgetRole !== undefined && widgetRole !== 'listbox'),
      isFixed: outer?.isFixed || position === 'fixed',
      hasShadowStyles: outer?.hasShadowStyles || element.shadowRoot !== null,
      labelled: labelled ?? outer?.labelled,
      edit: editMarkOf(role, tag, className, style, outer?.edit),
    };
    const isSeen = isVisible && !concealment;
    if (reveal === 'possible') into.push(revealNote(element));
    if (isFrameElement(element) || isEmbeddedDocument(element, tag)) {
      this.texts.flow.endLine();
      if (isSeen && element.clientWidth > 1 && element.clientHeight > 1) into.push({ kind: 'frame', element });
      return;
    }

    const shape = shapeOf(role, tag, display);
    const block: SnapshotBlock = { kind: 'block', shape, element, nodes: [] };
    const [layersBefore, marksBefore] = [this.layers.length, this.texts.markCount];
    const boxesBefore = this.#charts.boxCount;
    const editor = isSeen && className ? readCodeEditor(element, nodesOf) : undefined;
    if (editor) {
      for (const node of editor) if (node.kind === 'control') this.controls.register(node);
      into.push({ ...block, nodes: editor });
      return;
    }
    const script = isSeen ? scriptMarkOf(tag, style, display) : undefined;
    const endText = (): void => this.texts.endAt(shape, Boolean(script), outer);
    endText();
    this.#addContent(block, state, role);
    endText();
    arrangeBlock(block, role, style, display);

    const look = { isUnseen: state.appearsOnScroll, isMarked: this.texts.markCount > marksBefore };
    if (look.isMarked) this.controls.noteMarkedBlock(block);
    // An invisible element that also ignores the pointer is closed, like a dialog that stays in the DOM.
    const isClosed = concealment && style.pointerEvents === 'none';
    const isReplaced = widgetRole !== undefined && !isSeen && isReplacedByLabel(element, concealerOf(outer));
    const isReachable = isVisible && !(isClosed && !isReplaced);
    if (widgetRole && isReachable) {
      look.isUnseen ||= !isSeen && !isReplaced;
      this.controls.add(block, element, widgetRole, look);
    } else if (labelled && isSeen && !isRendered(labelled))
      this.controls.add(block, labelled, widgetRoleOf(labelled), look);
    else if (isSeen && !state.isInControl && isClickable(block, state.hasPointer && !outer?.hasPointer))
      this.controls.add(block, element, role?.replace(/^(none|presentation)$/, '') || 'generic', look);

    const icon = isSeen && !state.isInControl && !block.nodes.some(hasContent) && iconNodeOf(element);
    if (icon) block.nodes.push(icon);
    const color = isSeen && !state.isInControl && statusColorOf(className, style);
    if (color) appendToLastText(block, ` (${color})`);
    const chart = isSeen && this.#charts.endElement(element, boxesBefore, block);
    if (chart) block.nodes.splice(Number(block.nodes[0]?.kind === 'control'), 0, chart);
    if (!block.nodes.length && shape === 'inline') return;
    if (reveal === 'likely') block.mark = 'onScroll';
    else if (script && this.texts.isScript(block)) block.mark = script;
    const layer = isSeen && layerOf(block, role, state.isFixed, position);
    if (layer) this.layers.splice(layersBefore, 0, layer);
    else into.push(block);
  }

  #addContent(block: SnapshotBlock, state: WalkState, role: string | null): void {
    const { element, style, display } = state;
    const { localName: tag } = element;
    const { nodes } = block;
    const isSeen = state.isVisible && !state.concealment;
    const image = isSeen && imageNodeOf(element, tag, role);
    if (image) nodes.push(image);
    if (isSeen) nodes.push(...builtInControlsOf(element, tag));
    if (OPAQUE.test(tag) || skipsContent(style, display)) return;
    const formula = isSeen ? formulaOf(element, state.className) : undefined;
    if (formula !== undefined) {
      this.texts.addFormula(formula, state, nodes);
      return;
    }
    if (isSeen && display.includes('list-item')) block.marker = this.texts.markerOf(state);
    const isDrawn = isSeen && this.texts.generated.mayHaveText(element, state.hasShadowStyles);
    if (isDrawn) this.texts.addGenerated('::before', state, nodes);
    this.#addChildren(element, state, nodes);
    if (isDrawn) this.texts.addGenerated('::after', state, nodes);
    // The reading of a ruby annotation is drawn above its word.
    if (tag === 'rt' && nodes.length) block.nodes = [drawnText('('), ...nodes, drawnText(')')];
  }

  #addChildren(parent: Element, state: WalkState, into: SnapshotNode[]): void {
    const isSeen = state.isVisible && !state.concealment;
    for (const child of renderedChildren(parent)) {
      if (child instanceof Text) {
        if (isSeen) this.texts.add(child, state, into);
      } else if (child instanceof HTMLFormElement && shadowsDomMembers(child)) this.#addChildren(child, state, into);
      else if (child instanceof Element) this.visit(child, state, into);
    }
  }
}

function computedStyleOf(element: Element): CSSStyleDeclaration {
  let style = computedStyles.get(element);
  if (!style) {
    style = getComputedStyle(element);
    computedStyles.set(element, style);
  }
  return style;
}

/** How an element is hidden, if it is. One that is likely to appear on scrolling counts as visible. */
function visibilityOf(
  element: Element,
  style: CSSStyleDeclaration,
  display: string,
  position: string,
  outer: WalkState | undefined,
): Pick<WalkState, 'concealment' | 'isVisible'> & { reveal?: 'likely' | 'possible' } {
  const hasVisibility = style.getPropertyValue('visibility') === 'visible';
  if (outer?.concealment && !escapesConcealment(outer.concealment, position))
    return { concealment: outer.concealment, isVisible: hasVisibility };
  const concealment = concealmentOf(element, style, display, position);
  // What appears on scrolling passes its `visibility` on to its children. A pop-up among them is hidden for itself.
  const inheritsHiding = outer?.appearsOnScroll && outer.isVisible && outer.style.visibility !== 'visible';
  const isVisible = hasVisibility || Boolean(inheritsHiding && !/absolute|fixed/.test(position));
  const beginsHiding = concealment === 'faded' || (!concealment && !isVisible && outer?.isVisible);
  const reveal = beginsHiding ? chanceOfScrollReveal(element, style) : undefined;
  if (reveal !== 'likely') return { concealment, isVisible, reveal };
  return { isVisible: true, reveal: outer?.appearsOnScroll ? undefined : reveal };
}

/** The outermost element that hides this one. */
function concealerOf(state: WalkState | undefined): Element | undefined {
  return state?.concealment && (concealerOf(state.parent) ?? state.element);
}

function revealNote(element: Element): SnapshotNode {
  const reference = ELEMENT_MARK + elementIdOf(element);
  return { kind: 'note', text: `Invisible text has its place here. It may appear if you scroll to ${reference}.` };
}

/** An `<object>` that can't show its document shows its children instead. */
function isEmbeddedDocument(element: Element, tag: string): boolean {
  return tag === 'embed' || (tag === 'object' && !contentBoxesOf(element).length);
}

/** Whether the form has a field whose name shadows a DOM member that the walk uses. */
function shadowsDomMembers(form: HTMLFormElement): boolean {
  return USED_MEMBERS.some((name) => Object.hasOwn(form, name));
}

function shapeOf(role: string | null, tag: string, display: string): BlockShape {
  const shape = SHAPES.get(role) ?? TAG_SHAPES.get(tag);
  if (shape) return shape;
  // A table stays one with a role such as `region`, unless its role says that it only lays out the page.
  if (tag === 'table' && role !== 'presentation' && role !== 'none') return 'table';
  if (display === 'inline' || display === 'contents' || display.startsWith('ruby')) return 'inline';
  return display.startsWith('inline') || display === 'table-cell' || display === 'math' ? 'spaced' : 'block';
}

function isRendered(element: Element): boolean {
  return element.checkVisibility({ visibilityProperty: true });
}
