// Detects text in the color of its background. Dropping visible text is the worse mistake, so anything that could be
// painted behind the text, and is not a plain color, counts as making it visible.
import { renderedChildren } from '../elements.js';

/** Red, green and blue from 0 to 255, and alpha from 0 to 1. */
type Color = readonly [number, number, number, number];

/** An element of the walk, linked to its ancestors. */
export interface StyledElement {
  element: Element;
  style: CSSStyleDeclaration;
  parent?: StyledElement;
  /** The background colors of the element and its ancestors, blended. It is computed on first use. */
  background?: Color;
}

/** Text is hidden if none of its color's channels is further than this from the background's, out of 255. */
const SAME_COLOR_DISTANCE = 6;
/** A color whose channels are closer to each other than this is gray. */
const MIN_SIGNAL_SPREAD = 12;
const TRANSPARENT: Color = [0, 0, 0, 0];
const WHITE: Color = [255, 255, 255, 1];
const PAINTS_CONTENT = /^(img|svg|canvas|video|iframe|object|embed)$/;
const EFFECTS = ['filter', 'backdrop-filter', 'background-image', 'border-image-source'];
const BAND_HEIGHT = 256;
const MAX_BANDS = 20;
const MAX_CACHED_COLORS = 10_000;

const colors = new Map<string, Color>();
let canvas: OffscreenCanvasRenderingContext2D | null | undefined;

/** Judges the texts of one snapshot. It keeps boxes, so it is good for one state of the page only. */
export class TextColorCheck {
  /** For each element with an opaque background, what is painted in it. */
  readonly #painters = new Map<Element, PainterIndex>();
  readonly #isPlain = new Map<Element, boolean>();
  readonly #pageColor = pageColor();

  /** Whether an element's text, of this computed color, has the color of the backgrounds around it. */
  matchesBackground(styled: StyledElement, color: string): boolean {
    const behind = this.#backgroundOf(styled);
    if (behind[3] < 1 || styled.element instanceof SVGElement) return false;
    const text = blend(parseColor(color), behind);
    const distance = Math.max(
      Math.abs(text[0] - behind[0]),
      Math.abs(text[1] - behind[1]),
      Math.abs(text[2] - behind[2]),
    );
    return distance <= SAME_COLOR_DISTANCE;
  }

  #backgroundOf(styled: StyledElement | undefined): Color {
    if (!styled) return this.#pageColor;
    if (!styled.background) {
      const own = backgroundColorOf(styled.style);
      styled.background = own[3] === 1 ? own : blend(own, this.#backgroundOf(styled.parent));
    }
    return styled.background;
  }

  /** Whether nothing but those backgrounds is painted at one line of the element's text. */
  hasPlainBackground(styled: StyledElement, text: DOMRect): boolean {
    if (styled.style.textShadow !== 'none' || styled.style.webkitTextStrokeWidth !== '0px') return false;
    const ancestors = new Set<Element>();
    let opaque = styled;
    let isInBlock = false;
    for (let each: StyledElement | undefined = styled; each; each = each.parent) {
      const { element, style } = each;
      const alpha = backgroundColorOf(style)[3];
      // The background of an inline box is not painted behind a block in it.
      if (alpha && style.display === 'inline' && isInBlock) return false;
      isInBlock ||= !/^(inline|contents|ruby)/.test(style.display);
      if (!this.#paintsOnlyColor(each)) return false;
      // The color of these two fills the whole window.
      if (alpha && !element.matches('html, body') && !contains(element.getBoundingClientRect(), text)) return false;
      // A fixed element moves over all of the page, and a walk of one part does not know what is around it.
      if (alpha < 1 && (style.position === 'fixed' || (!each.parent && element !== document.documentElement)))
        return false;
      ancestors.add(element);
      opaque = each;
      if (alpha === 1 && element !== document.body) break;
    }
    return !this.#isOverPainter(opaque.element, ancestors, text);
  }

  #paintsOnlyColor({ element, style }: StyledElement): boolean {
    let isPlain = this.#isPlain.get(element);
    // During an animation the color may be on its way to another, as in a button that was just pressed.
    isPlain ??=
      !hasEffect(style) &&
      !style.backgroundClip.includes('text') &&
      !hasPaintedPseudoElement(element) &&
      !element.getAnimations().length;
    this.#isPlain.set(element, isPlain);
    return isPlain;
  }

  #isOverPainter(root: Element, ancestors: ReadonlySet<Element>, text: DOMRect): boolean {
    const painters = this.#painters.get(root) ?? indexByBand(paintersIn(root));
    this.#painters.set(root, painters);
    const near = [...bandsOf(text), 'tall' as const].flatMap((band) => painters.get(band) ?? []);
    return near.some(({ element, box }) => overlaps(box, text) && !ancestors.has(element));
  }
}

interface Painter {
  element: Element;
  box: DOMRect;
}

/** Painters by the horizontal bands of the page that they reach into, so that a text is not compared with all of them. */
type PainterIndex = Map<number | 'tall', Painter[]>;

function indexByBand(painters: readonly Painter[]): PainterIndex {
  const index: PainterIndex = new Map();
  for (const painter of painters)
    for (const band of bandsOf(painter.box)) if (!index.get(band)?.push(painter)) index.set(band, [painter]);
  return index;
}

function bandsOf({ top, bottom }: DOMRect): (number | 'tall')[] {
  const first = Math.floor(top / BAND_HEIGHT);
  const length = Math.floor(bottom / BAND_HEIGHT) - first + 1;
  return length > MAX_BANDS ? ['tall'] : Array.from({ length }, (_, offset) => first + offset);
}

/** The descendants that paint anything but text. */
function paintersIn(root: Element): Painter[] {
  const painters: Painter[] = [];
  const pending = [root];
  for (const element of pending) {
    const style = getComputedStyle(element);
    if (style.display === 'none') continue;
    for (const child of renderedChildren(element)) if (child instanceof Element) pending.push(child);
    // A positioned pseudo-element can reach beyond its element, as the backdrop of a section does.
    const area = hasPaintedPseudoElement(element) && ((element as HTMLElement).offsetParent ?? element);
    const isPainter =
      PAINTS_CONTENT.test(element.localName) ||
      parseColor(style.backgroundColor)[3] > 0 ||
      hasEffect(style) ||
      Number.parseFloat(style.borderTopWidth) + Number.parseFloat(style.borderLeftWidth) > 8;
    if (element === root || !(area || isPainter)) continue;
    const isAnchored = style.position !== 'static' || !area;
    const box = style.position === 'fixed' ? EVERYWHERE : (isAnchored ? element : area).getBoundingClientRect();
    // A fixed bar is in front of the text, and only a fixed backdrop is behind it.
    if (box !== EVERYWHERE || !(Number(style.zIndex) > 0)) painters.push({ element, box });
  }
  return painters;
}

const EVERYWHERE = new DOMRect(-1e9, -1e9, 2e9, 2e9);

function backgroundColorOf(style: CSSStyleDeclaration): Color {
  const color = parseColor(style.getPropertyValue('background-color'));
  // Such an element has no box to paint.
  return color[3] && style.display === 'contents' ? TRANSPARENT : color;
}

function hasEffect(style: CSSStyleDeclaration): boolean {
  return (
    EFFECTS.some((name) => !/^(none)?$/.test(style.getPropertyValue(name))) ||
    style.mixBlendMode !== 'normal' ||
    style.boxShadow.includes('inset')
  );
}

function hasPaintedPseudoElement(element: Element): boolean {
  return ['::before', '::after'].some((pseudo) => {
    const style = getComputedStyle(element, pseudo);
    if (/^(none|normal)$/.test(style.content) || style.position === 'static') return false;
    return (
      parseColor(style.backgroundColor)[3] > 0 ||
      hasEffect(style) ||
      /url|gradient/.test(style.content) ||
      style.borderStyle !== 'none'
    );
  });
}

function overlaps(one: DOMRect, other: DOMRect): boolean {
  return (
    one.left < other.right - 1 && other.left < one.right - 1 && one.top < other.bottom - 2 && other.top < one.bottom - 2
  );
}

/** A line's box may be a little taller than its element, so a few pixels may stick out. */
function contains(outer: DOMRect, inner: DOMRect): boolean {
  const slack = 4;
  return (
    inner.left >= outer.left - slack &&
    inner.right <= outer.right + slack &&
    inner.top >= outer.top - slack &&
    inner.bottom <= outer.bottom + slack
  );
}

/** What is behind a page that sets no color. It is not known for a frame, or where the browser may paint it dark. */
function pageColor(): Color {
  const root = document.documentElement;
  const scheme = document.querySelector('meta[name=color-scheme]')?.getAttribute('content') ?? '';
  const mayBeDark = /dark/.test(scheme + (root ? getComputedStyle(root).colorScheme : ''));
  return window === top && !mayBeDark ? WHITE : TRANSPARENT;
}

/** The hue of a background color, if it is one of the three that pages use for bad, doubtful and good. */
export function signalColorOf(css: string): 'red' | 'yellow' | 'green' | undefined {
  const [red, green, blue] = blend(parseColor(css), WHITE);
  const spread = Math.max(red, green, blue) - Math.min(red, green, blue);
  if (spread < MIN_SIGNAL_SPREAD) return undefined;
  if (green > red && green > blue) return 'green';
  if (red < green || red < blue) return undefined;
  return green - blue > 0.4 * spread ? 'yellow' : 'red';
}

function blend(front: Color, back: Color): Color {
  if (front[3] === 1 || !back[3]) return front;
  if (!front[3]) return back;
  const share = back[3] * (1 - front[3]);
  const alpha = back[3] === 1 ? 1 : front[3] + share;
  const channel = (at: 0 | 1 | 2): number => (front[at] * front[3] + back[at] * share) / alpha;
  return [channel(0), channel(1), channel(2), alpha];
}

function parseColor(css: string): Color {
  if (css === 'rgba(0, 0, 0, 0)') return TRANSPARENT;
  let color = colors.get(css);
  if (!color) {
    if (colors.size > MAX_CACHED_COLORS) colors.clear();
    color = css.startsWith('rgb') ? parseRgb(css) : paintColor(css);
    colors.set(css, color);
  }
  return color;
}

function parseRgb(css: string): Color {
  const [red = 0, green = 0, blue = 0, alpha = 1] = css.match(/[\d.]+/g)?.map(Number) ?? [];
  return [red, green, blue, alpha];
}

/** Converts a color of another space, such as `oklch()`, by painting a pixel with it. */
function paintColor(css: string): Color {
  canvas ??= new OffscreenCanvas(1, 1).getContext('2d', { willReadFrequently: true });
  if (!canvas) return TRANSPARENT;
  canvas.clearRect(0, 0, 1, 1);
  canvas.fillStyle = css;
  canvas.fillRect(0, 0, 1, 1);
  const [red = 0, green = 0, blue = 0, alpha = 0] = canvas.getImageData(0, 0, 1, 1).data;
  return [red, green, blue, alpha / 255];
}
