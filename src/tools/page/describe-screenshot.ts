// Words what a screenshot shows, and how its pixels map to the points that steps take.
import type { Picture, Rect, Screenshot, ScreenshotOptions } from '../../core/screenshot.js';

const sizeOf = ({ width, height }: Pick<Rect, 'width' | 'height'>): string =>
  `${Math.round(width)} by ${Math.round(height)}`;

/** The lines of a screenshot's answer, after its heading. */
export function describeScreenshot(screenshot: Screenshot, { full }: ScreenshotOptions): string[] {
  const { pictures, element, page, mayLackFrames } = screenshot;
  const lines = [
    element && `Only ${element.description}, ${sizeOf(element.box)} CSS pixels.`,
    full && describePage(screenshot),
    element && describeClipping(element),
    describeCut(pictures, element?.shown ?? page),
    element?.lacksBars && 'A fixed bar that would lie across it is left out.',
    page && page.y < -1 && `A fixed bar is drawn where the window is, ${Math.round(-page.y)} CSS pixels down the page.`,
    mayLackFrames && 'A frame of another origin is blank where it is outside the window. Scroll to it to see it.',
    element?.wasScrolled
      ? 'It was scrolled into view, and back. For a target such as at 50,60, scroll to it and take another picture.'
      : describePoints(screenshot),
    describeLabels(screenshot),
  ];
  return lines.filter((line) => typeof line === 'string');
}

function describePage({ page, viewport, pictures }: Screenshot): string {
  if (!page) return 'Only the window can be pictured in this tab. Scroll for the rest.';
  const whole = `The whole page is ${sizeOf(page)} CSS pixels`;
  if (page.height <= viewport.height + 1)
    return `${whole}, no higher than the window. A part that scrolls by itself is shown as it stands.`;
  return `${whole}${pictures.length > 1 ? `, in ${pictures.length} pictures from the top` : ''}. What loads on scrolling may be missing.`;
}

/** The sides at which `part` has less than `whole`. */
function missingSides(whole: Rect, part: Rect): string[] {
  return Object.entries({
    top: part.y - whole.y,
    bottom: whole.y + whole.height - part.y - part.height,
    left: part.x - whole.x,
    right: whole.x + whole.width - part.x - part.width,
  }).flatMap(([side, missing]) => (missing > 2 ? side : []));
}

function describeClipping({ box, shown, clippedBy }: NonNullable<Screenshot['element']>): string | undefined {
  const sides = missingSides(box, shown);
  if (!sides.length) return undefined;
  const ways = sides.map((side) => side.replace('top', 'up').replace('bottom', 'down')).join(' or ');
  return `Only ${sizeOf(shown)} of that is shown: ${clippedBy ?? 'its frame or the window'} clips it at the ${sides.join(' and ')}. For the rest, use a scroll step on it with the value ${ways}, and take another picture.`;
}

function describeCut(pictures: Picture[], whole: Rect | undefined): string | undefined {
  const shown = {
    width: pictures[0]?.area.width ?? 0,
    height: pictures.reduce((sum, { area }) => sum + area.height, 0),
  };
  if (!whole || (whole.width - shown.width <= 2 && whole.height - shown.height <= 2)) return undefined;
  return `Only ${sizeOf(shown)} of that is shown, from the top: the rest is over the limit. Scroll to it and take a picture of the window.`;
}

function describePoints({ pictures, viewport, element, page }: Screenshot): string {
  const [first] = pictures as [Picture];
  const factor =
    Math.abs(first.width - first.area.width) <= 1 ? 1 : Number((first.area.width / first.width).toFixed(3));
  const corners = pictures.map(({ area }) => `${area.x},${area.y}`);
  const offsets =
    pictures.length > 1
      ? `add ${corners.map((corner, index) => `${corner} in picture ${index + 1}`).join('; ')}`
      : corners[0] !== '0,0' && `add ${corners[0]}`;
  const scaling = factor !== 1 && `multiply the picture's coordinates by ${factor}`;
  const how =
    scaling && offsets ? `${scaling}, then ${offsets}` : scaling || offsets || "use the picture's coordinates";
  const reach = page || (element && (first.area.height > viewport.height || first.area.width > viewport.width));
  const size = `${pictures.length > 1 ? 'Each' : 'The'} picture is ${sizeOf(first)} pixels`;
  return `${size}. For a target such as at 50,60, ${how}.${reach ? ` A point has to be in the window, which is ${sizeOf(viewport)}.` : ''}`;
}

function describeLabels({ labels }: Screenshot): string | undefined {
  if (!labels) return undefined;
  const { count, leftOut, unreadFrames } = labels;
  return [
    count
      ? `The labels (${count}) are references for webmcp_act.`
      : 'No control is in the picture, so it has no labels.',
    leftOut && `${leftOut} more controls have none: take a picture of a smaller part.`,
    unreadFrames && 'A frame that did not answer has none.',
  ]
    .filter(Boolean)
    .join(' ');
}
