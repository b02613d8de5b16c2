// Describes what is drawn and not written: images, charts, canvases, media and gauges.
import { ELEMENT_MARK } from '../../../core/injected-script.js';
import { ariaOf } from '../aria.js';
import { accessibleNameOf, NAME_CLIP_LENGTH } from '../controls.js';
import { describeIcon } from '../guess-name.js';
import { referenceIdFor } from '../handles.js';
import { normalizeWhitespace, quoteForSnapshot } from '../text.js';
import type { SnapshotImage } from './nodes.js';

/** A smaller picture is taken for an icon. In square CSS pixels. */
const MIN_PICTURE_AREA = 5000;
/** From this size on, an image is more than its `alt` says, even an empty one, which editors leave by default. */
const MIN_CONTENT_IMAGE_AREA = 40_000;
/** A smaller SVG is more often a logo than a chart, and counts as an image. */
const MIN_CHART_AREA = 15_000;
/** An SVG with fewer shapes and no text is taken for a logo or an ornament. */
const MIN_CHART_SHAPES = 3;
const SHAPES = 'path, rect, line, circle, ellipse, polyline, polygon, image, use';
/** Icons that say something about the text beside them. Most others only repeat it. */
const STATUS_ICON =
  /(?<![a-z])(check(mark|ed)?|tick|ok|yes|no|times|x(mark)?|cross|close|ban|minus|warning|exclamation|alert|error|success|(un)?lock(ed)?|star|flag(ged)?|paperclip|attachment|(arrow|caret|trend(ing)?)[-_ ](up|down))(?![a-z])/i;
const PICTURE_TAG = /^(img|svg|canvas|video|audio|meter|progress)$/;

/** The node for an element that draws something. Undefined for any other, and for an icon with no name. */
export function imageNodeOf(element: Element, tag: string, role: string | null): SnapshotImage | undefined {
  const isGauge = role === 'progressbar' || role === 'meter' || tag === 'meter';
  if (role !== 'img' && !isGauge && !PICTURE_TAG.test(tag)) return undefined;
  const name = accessibleNameOf(element);
  const value = ariaOf(element, 'valuenow') ?? element.getAttribute('value') ?? '';
  const hasKind = role !== 'img' && (isGauge || /^(canvas|video|audio)$/.test(tag));
  const text = hasKind
    ? `${role ?? tag} ${name} ${value}`
    : role === 'img' || (tag === 'svg' && element.querySelector(SHAPES))
      ? name
      : '';
  if (isGauge) return { kind: 'image', text, description: describeGauge(element, role ?? tag, name, value) };
  const { width, height } = element.getBoundingClientRect();
  const isSmallSvg = tag === 'svg' && width * height < MIN_CHART_AREA;
  const kind = /^(canvas|video|audio)$/.test(tag) ? tag : tag === 'svg' && !isSmallSvg ? 'graphic' : 'image';
  const picture = isPicture(element, role, name, width * height) && pictureOf(element, name, kind);
  return picture || text ? { kind: 'image', text, ...(picture && { picture }) } : undefined;
}

/** Describes an element as a picture of this kind. */
export function pictureOf(element: Element, name: string, kind: string): SnapshotImage['picture'] {
  const { width, height } = element.getBoundingClientRect();
  return { element, kind, name, size: `${Math.round(width)}x${Math.round(height)}` };
}

/**
 * The node for an element with no content and no name that draws an icon which means something: one with a tooltip, a
 * sign such as a check mark, or any that is alone in a table cell.
 */
export function iconNodeOf(element: Element): SnapshotImage | undefined {
  if (!element.hasAttributes() || (element instanceof SVGElement && element.ownerSVGElement)) return undefined;
  const { tooltip, icon } = describeIcon(element);
  const isAloneInCell = (): boolean =>
    element.closest('td, [role$=cell]')?.textContent?.replace(/[\s\p{Co}]/gu, '') === '';
  if (!tooltip && !(icon && (STATUS_ICON.test(icon) || isAloneInCell()))) return undefined;
  const { width, height } = element.getBoundingClientRect();
  const description = `icon ${tooltip ? '' : 'guess='}${quoteForSnapshot(tooltip || icon, NAME_CLIP_LENGTH)}`;
  return width > 1 && height > 1 ? { kind: 'image', text: '', description } : undefined;
}

function isPicture(element: Element, role: string | null, name: string, area: number): boolean {
  if (element instanceof HTMLMediaElement) return area > 0;
  if (area < MIN_PICTURE_AREA) return false;
  if (element instanceof SVGSVGElement) {
    const shapes = element.ownerSVGElement ? 0 : element.querySelectorAll(SHAPES).length;
    if (name || element.querySelector('text')) return shapes > 0;
    return shapes >= MIN_CHART_SHAPES && ariaOf(element, 'hidden') !== 'true';
  }
  const isDescribed = element instanceof HTMLImageElement && (role !== 'img' || element.hasAttribute('alt'));
  return !isDescribed || area >= MIN_CONTENT_IMAGE_AREA;
}

/** Whether a picture can change with no change to the DOM, or shows data. A still image does neither. */
export function isLivePicture({ picture }: SnapshotImage): boolean {
  return picture !== undefined && picture.kind !== 'image';
}

/** What stands between `![` and `]`, if it is more than the image's text: a reference, a kind, a name and a size. */
export function formatPicture(image: SnapshotImage): string | undefined {
  const { description, picture } = image;
  if (!picture || (picture.name && !isLivePicture(image))) return description;
  const { element, kind, name, size } = picture;
  const file = element instanceof HTMLImageElement && /^https?:[^?#]*\/([^/?#]+)/.exec(element.currentSrc)?.[1];
  return [
    ELEMENT_MARK + referenceIdFor(element),
    kind,
    name && quoteForSnapshot(name, NAME_CLIP_LENGTH),
    file && `file=${quoteForSnapshot(normalizeWhitespace(file), 60)}`,
    size,
    element instanceof HTMLMediaElement && (element.paused ? 'paused' : 'playing'),
  ]
    .filter(Boolean)
    .join(' ');
}

function describeGauge(element: Element, kind: string, name: string, value: string): string {
  const isNative = element instanceof HTMLProgressElement || element instanceof HTMLMeterElement;
  const max = isNative ? element.max : (ariaOf(element, 'valuemax') ?? 100);
  const shown = ariaOf(element, 'valuetext') ?? (value && `${isNative ? element.value : value} of ${max}`);
  const quote = (text: string): string => quoteForSnapshot(normalizeWhitespace(text), NAME_CLIP_LENGTH);
  return [kind.replace(/[^\w-]/g, ''), name && quote(name), shown ? `value=${quote(shown)}` : 'busy']
    .filter(Boolean)
    .join(' ');
}
