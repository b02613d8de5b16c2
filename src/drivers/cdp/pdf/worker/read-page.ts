// Turns what PDF.js knows of a page into positioned text.
import type { PDFPageProxy, TextItem } from 'unpdf/pdfjs';
import type { PdfPage } from '../../../../core/pdf.js';
import { type Annotation, describeAnnotation } from './annotations.js';
import { layOutText } from './layout.js';
import type { TextRun } from './phrases.js';

/** What PDF.js gives for a glyph whose font does not say which character it is. */
const UNKNOWN_CHARACTERS = /[\p{Cc}\p{Co}\p{Cs}\ufffd]/gu;
/** Marks that reorder or hide text. The two joiners are part of the spelling in some scripts. */
const FORMAT_CHARACTERS = /(?![\u200c\u200d])\p{Cf}/gu;
/** Radicals and Arabic presentation forms, which fonts give in place of the letters that look the same and that a query has. */
const GLYPH_VARIANTS = /[\u2e80-\u2fdf\ufb50-\ufdff\ufe70-\ufefc]/g;
const CJK_CHARACTER = /^[\u2e80-\u9fff\uac00-\ud7af\ufe10-\ufe4f\uff00-\uff60]$/;
/** The dots that lead from a title to its page number. */
const DOT_LEADERS = /(?: ?\.){6,} ?/g;
/** A few unknown characters are bullets and icons. More than this share of a page is text that is lost. */
const GARBLED_SHARE = 0.1;
/** The font size that is assumed for the text in a form field, in points. */
const FIELD_FONT_SIZE = 10;

/** A page's text and form fields. Text that runs in another direction than most, such as a watermark, comes last. */
export async function readPage(page: PDFPageProxy): Promise<PdfPage> {
  const [{ items }, annotations] = await Promise.all([page.getTextContent(), page.getAnnotations()]);
  page.cleanup();
  const byAngle = new Map<number, TextRun[]>();
  const drawn = items.filter(({ str }) => str.trim());
  for (const [index, item] of drawn.entries()) {
    const [a, b, c, d, x, y] = item.transform;
    const isVertical = item.dir === 'ttb' || areStacked(drawn[index - 1], item) || areStacked(item, drawn[index + 1]);
    const angle = Math.round((Math.atan2(b, a) * 180) / Math.PI - (isVertical ? 90 : 0) + 360) % 360;
    const [left, baseline] = rotate(x, y, angle);
    const runs = byAngle.get(angle) ?? [];
    byAngle.set(angle, runs);
    runs.push({
      text: clean(item.str),
      left,
      right: left + Math.abs(isVertical ? item.height : item.width),
      baseline,
      size: Math.hypot(c, d),
      isRightToLeft: item.dir === 'rtl',
    });
  }
  const directions = [...byAngle].sort(([, one], [, other]) => lengthOf(other) - lengthOf(one));
  const [[mainAngle, mainRuns] = [page.rotate, []], ...others] = directions;
  const fields = annotations.flatMap((annotation) => annotationRun(annotation, mainAngle) ?? []);
  const texts = [layOutText(mainRuns, fields), ...others.map(([, runs]) => layOutText(runs))];
  const text = texts.filter(Boolean).join('\n\n').replace(DOT_LEADERS, ' … ');
  const isGarbled = text.length - text.replaceAll('\ufffd', '').length > GARBLED_SHARE * text.length;
  return isGarbled ? { text, problem: 'fonts' } : { text };
}

/** Some programs write vertical text as single characters, each right under the last. */
function areStacked(upper: TextItem | undefined, lower: TextItem | undefined): boolean {
  if (!upper || !lower || !CJK_CHARACTER.test(upper.str) || !CJK_CHARACTER.test(lower.str)) return false;
  const [[, , , , x1, y1], [, , , , x2, y2]] = [upper.transform, lower.transform];
  return Math.abs(x2 - x1) < 0.1 * upper.height && Math.abs(y1 - y2 - upper.height) < 0.4 * upper.height;
}

function annotationRun(annotation: Annotation, angle: number): TextRun | undefined {
  const text = describeAnnotation(annotation);
  if (!text) return undefined;
  const [x1, y1, x2, y2] = annotation.rect;
  const [[xa, ya], [xb, yb]] = [rotate(x1, y1, angle), rotate(x2, y2, angle)];
  const size = FIELD_FONT_SIZE;
  // A field of one line has its text in the middle, and a taller one at the top.
  const baseline = Math.min(ya, yb) + Math.min(Math.abs(ya - yb) / 2, size) + size / 3;
  return { text: clean(text), left: Math.min(xa, xb), right: Math.max(xa, xb), baseline, size };
}

/** A point of the page in coordinates where text at `angle` degrees runs to the right, and y grows downwards. */
function rotate(x: number, y: number, angle: number): [number, number] {
  const [cos, sin] = [Math.cos((angle * Math.PI) / 180), Math.sin((angle * Math.PI) / 180)];
  return [x * cos + y * sin, x * sin - y * cos];
}

function clean(text: string): string {
  return text
    .replace(GLYPH_VARIANTS, (glyph) => glyph.normalize('NFKC'))
    .replace(FORMAT_CHARACTERS, '')
    .replace(/\s+/g, ' ')
    .replace(UNKNOWN_CHARACTERS, '\ufffd');
}

function lengthOf(runs: TextRun[]): number {
  return runs.reduce((sum, { text }) => sum + text.length, 0);
}
