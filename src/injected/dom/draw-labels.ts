// Draws labels into a screenshot. The canvas is never attached, so the page can observe none of it.
import type { ImageType, Label, Rect } from '../../core/screenshot.js';

/** Dark enough for white text. Neighbours differ, which shows whose label is whose. */
const COLORS = ['#c2185b', '#1565c0', '#2e7d32', '#6a1b9a', '#bf360c', '#00695c'];
const FONT = 'bold 12px sans-serif';
const TAG_HEIGHT = 14;
const TAG_PADDING = 2;
const EDGE_CONTRAST = 48;
const JPEG_QUALITY = 0.9;

/** The picture, in base64 again, with an outline round each box and its text at a corner. */
export async function drawLabels(data: string, type: ImageType, labels: Label[]): Promise<string> {
  // A blob is not subject to the page's Content Security Policy, as a `data:` address would be.
  const image = await createImageBitmap(new Blob([Uint8Array.from(atob(data), (byte) => byte.charCodeAt(0))]));
  const canvas = document.createElementNS('http://www.w3.org/1999/xhtml', 'canvas') as HTMLCanvasElement;
  Object.assign(canvas, { width: image.width, height: image.height });
  const context = canvas.getContext('2d', { willReadFrequently: true }) as CanvasRenderingContext2D;
  context.drawImage(image, 0, 0);
  image.close();
  Object.assign(context, { font: FONT, textBaseline: 'middle', textAlign: 'left', direction: 'ltr' });
  const colorOf = (index: number): string => COLORS[index % COLORS.length] as string;
  const tags: Rect[] = [];
  const boxes = labels.map(({ box }) => box);
  for (const { text, box } of labels)
    tags.push(placeTag(box, context.measureText(text).width + 2 * TAG_PADDING, context, tags, boxes));
  for (const [index, { box }] of labels.entries()) {
    context.strokeStyle = colorOf(index);
    context.strokeRect(Math.round(box.x) + 0.5, Math.round(box.y) + 0.5, Math.round(box.width), Math.round(box.height));
  }
  for (const [index, { text }] of labels.entries()) {
    const tag = tags[index] as Rect;
    context.fillStyle = colorOf(index);
    context.fillRect(tag.x, tag.y, tag.width, tag.height);
    context.fillStyle = 'white';
    context.fillText(text, tag.x + TAG_PADDING, tag.y + TAG_HEIGHT / 2 + 1);
  }
  return canvas.toDataURL(type, JPEG_QUALITY).replace(/^[^,]*,/, '');
}

/** A place at the box that hides no other tag, no control beside it, and as little text as can be. */
function placeTag(box: Rect, width: number, context: CanvasRenderingContext2D, tags: Rect[], boxes: Rect[]): Rect {
  const picture = context.canvas;
  const [right, bottom] = [box.x + box.width, box.y + box.height];
  const corners = [
    [box.x, box.y - TAG_HEIGHT],
    [right, box.y],
    [box.x - width, box.y],
    [box.x, bottom],
    [right - width, box.y],
    [box.x, box.y],
  ] as const;
  const places = corners.map(([x, y]) => ({
    x: Math.round(Math.max(0, Math.min(x, picture.width - width))),
    y: Math.round(Math.max(0, Math.min(y, picture.height - TAG_HEIGHT))),
    width,
    height: TAG_HEIGHT,
  }));
  const free = places.filter((place) => !tags.some((tag) => overlap(place, tag)));
  // A tag inside its own box can't be taken for a neighbour's.
  const inside = free.find((place) => overlap(place, box));
  const others = boxes.filter((each) => each === box || !overlap(each, box));
  const [emptiest] = free
    .filter((place) => !others.some((each) => overlap(place, each)))
    .map((place) => ({ place, edges: countEdges(context, place) }))
    .sort((a, b) => a.edges - b.edges);
  return emptiest?.place ?? inside ?? free[0] ?? (places[0] as Rect);
}

/** How often the brightness jumps from one pixel to the next in an area, which it does most in text. */
function countEdges(context: CanvasRenderingContext2D, { x, y, width, height }: Rect): number {
  const { data } = context.getImageData(x, y, Math.max(width, 1), height);
  let count = 0;
  // Green stands for the brightness.
  for (let at = 5; at < data.length; at += 4)
    if (Math.abs((data[at] as number) - (data[at - 4] as number)) > EDGE_CONTRAST) count++;
  return count;
}

/** Rounding may leave a pixel in common. */
function overlap(a: Rect, b: Rect): boolean {
  return (
    Math.min(a.x + a.width, b.x + b.width) - Math.max(a.x, b.x) > 1 &&
    Math.min(a.y + a.height, b.y + b.height) - Math.max(a.y, b.y) > 1
  );
}
