// Works out from boxes, styles and paint order whether a person sees something.
// The answer is `seen`, `hidden`, `cut off` (by a box that does not scroll) or `unclear`: in the color of its background,
// but outside an ancestor that has a background, or where a box other than its ancestors is painted too.

const PICTURES = /^(img|svg|canvas|video|iframe)$/;

const overlaps = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
const covers = (a, b) =>
  a.left <= b.left + 1 && a.right >= b.right - 1 && a.top <= b.top + 2 && a.bottom >= b.bottom - 2;
const isElement = (node) => Boolean(node.style?.display) && node.tag[0] !== '#';

/** The node and its ancestors, also those beyond its frame. */
export function lineageOf(node) {
  const lineage = [];
  for (let each = node; each; each = each.parent) lineage.push(each);
  return lineage;
}

/** How a box that belongs to this node is seen, whatever its colors. */
export function sightOfBox(node, box = node.box) {
  if (!box || node.style.visibility !== 'visible' || box.width < 1 || box.height < 2) return 'hidden';
  const { document } = node;
  const frame = document.parent ? sightOfBox(document.parent) : 'seen';
  if (frame === 'hidden') return frame;
  let [position, opacity, isCut] = ['static', 1, frame === 'cut off'];
  for (let [outer, inner] = [node]; outer !== document; [outer, inner] = [outer.parent, outer]) {
    if (inner && skips(outer, inner)) return 'hidden';
    if (!isElement(outer)) continue;
    const { style } = outer;
    opacity *= Number(style.opacity);
    if (opacity < 0.05 || isClippedAway(outer)) return 'hidden';
    if (!isContainingBlock(style, position)) continue;
    if (inner && style.display !== 'inline' && !/^(html|body)$/.test(outer.tag))
      for (const [overflow, from, to] of [
        [style['overflow-x'], 'left', 'right'],
        [style['overflow-y'], 'top', 'bottom'],
      ]) {
        if (overflow === 'visible') continue;
        if (outer.box[to] - outer.box[from] < 2) return 'hidden';
        if (box[to] > outer.box[from] && box[from] < outer.box[to]) continue;
        // No scrolling leads to what lies before a box's start.
        isCut ||= !/auto|scroll/.test(overflow) || box[to] + outer.scrolled[from] <= outer.box[from];
        // Scrolling would bring it to where the box is.
        box = { ...box, [from]: outer.box[from], [to]: outer.box[to] };
      }
    ({ position } = style);
  }
  if (box.right <= 0 || box.bottom <= 0) return 'hidden';
  const [x, y] = [box.left - document.scroll.x, box.top - document.scroll.y];
  if (position === 'fixed' && (x >= document.box.width || y >= document.box.height)) return 'hidden';
  return isCut ? 'cut off' : 'seen';
}

function skips({ tag, attributes, style }, child) {
  if (tag === 'details' && !('open' in attributes) && !staysWhenClosed(child)) return true;
  return style?.['content-visibility'] === 'hidden' && !/^(inline|contents|table|table-row|ruby)$/.test(style.display);
}
const staysWhenClosed = (child) => child.tag === 'summary' || child.tag.startsWith('::');

function isContainingBlock(style, position) {
  if (position === 'fixed') return style.transform !== 'none';
  return position !== 'absolute' || style.position !== 'static' || style.transform !== 'none';
}

function isClippedAway({ style }) {
  if (/^inset\((50|100)%\)$|^circle\(0(px|%)?[ )]/.test(style['clip-path'])) return true;
  const [top, right, bottom, left] = style.clip.match(/-?[\d.]+/g) ?? [];
  return /absolute|fixed/.test(style.position) && (right - left < 2 || bottom - top < 2);
}

/** How one line of a node's text is seen. */
export function sightOfText(node, box) {
  const sight = sightOfBox(node, box);
  const { style } = node;
  if (sight === 'hidden' || Number.parseFloat(style['font-size']) < 2) return 'hidden';
  const lineage = lineageOf(node);
  const isDrawnOtherwise =
    style['text-shadow'] !== 'none' ||
    style['-webkit-text-stroke-width'] !== '0px' ||
    lineage.some((outer) => outer.tag === 'svg' || outer.style?.['background-clip'] === 'text');
  const ink = colorOf(style['-webkit-text-fill-color']);
  if (isDrawnOtherwise || !ink) return sight;
  if (ink.alpha < 0.02) return 'hidden';
  const blends = backgroundsOf(node, box, lineage).map((color) => color && isAlike(color, ink));
  if (!blends.some(Boolean)) return sight;
  const isOutside = (outer) =>
    outer.document === node.document &&
    isElement(outer) &&
    paints(outer) &&
    !/^(html|body)$/.test(outer.tag) &&
    (!covers(outer.box, box) || (outer.style.display === 'inline' && hasBlockBetween(lineage, outer)));
  const isNear = (each) => isElement(each) && paints(each) && overlaps(each.box, box) && !lineage.includes(each);
  const isIrregular = lineage.some(isOutside) || node.document.all.some(isNear);
  return blends.every(Boolean) && !isIrregular ? 'hidden' : 'unclear';
}

function colorOf(text) {
  const [red, green, blue, alpha = 1] = text.startsWith('rgb') ? text.match(/[\d.]+/g).map(Number) : [];
  return red === undefined ? undefined : { channels: [red, green, blue], alpha };
}

const isAlike = (a, b) => a.channels.every((channel, index) => Math.abs(channel - b.channels[index]) < 4);

/** The colors that show around a text. A picture, a gradient or a translucent color is `undefined`. */
function backgroundsOf(node, box, lineage) {
  const { document } = node;
  document.painted ??= document.all
    .filter((each) => isElement(each) && paints(each) && sightOfBox(each) !== 'hidden')
    .sort((a, b) => b.paintOrder - a.paintOrder || b.index - a.index);
  const colors = [];
  for (const each of document.painted) {
    if (!overlaps(each.box, box) || (each.paintOrder > node.paintOrder && !lineage.includes(each))) continue;
    const isInline = each.style.display === 'inline' && !PICTURES.test(each.tag);
    // An inline box paints nothing behind a block in it.
    if (isInline && hasBlockBetween(lineage, each)) continue;
    const color = colorOf(each.style['background-color']);
    const isPlain = color?.alpha === 1 && each.style['background-image'] === 'none' && !PICTURES.test(each.tag);
    colors.push(isPlain ? color : undefined);
    // The box of an inline element is drawn around all its lines, and so covers more than it paints.
    if (covers(each.box, box) && (!isInline || lineage.includes(each))) return colors;
  }
  const page = document.painted.find(({ tag }) => /^(html|body)$/.test(tag));
  if (page) return [...colors, colorOf(page.style['background-color'])];
  if (document.parent) return [...colors, ...backgroundsOf(document.parent, document.parent.box, lineage)];
  return [...colors, node.style['color-scheme'] === 'dark' ? undefined : colorOf('rgb(255, 255, 255)')];
}

function hasBlockBetween(lineage, outer) {
  const between = lineage.slice(0, Math.max(lineage.indexOf(outer), 0)).filter(isElement);
  const outermost = between.findLast(({ style }) => !/^(inline|ruby.*)$/.test(style.display));
  return Boolean(outermost) && !/^(inline|math|table-cell)/.test(outermost.style.display);
}

function paints({ tag, style }) {
  return PICTURES.test(tag) || style['background-image'] !== 'none' || colorOf(style['background-color'])?.alpha !== 0;
}
