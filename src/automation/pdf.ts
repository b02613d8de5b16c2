// Words a PDF's text, and what is missing from it, as a part of a snapshot.
import type { DriverFrame } from '../core/driver-frame.js';
import {
  MAX_PDF_MEMORY,
  MAX_PDF_PAGES,
  MAX_PDF_PARSE_MS,
  MAX_PDF_SIZE,
  MAX_PDF_TEXT_SIZE,
  type PdfContent,
  type PdfFailure,
  type PdfPage,
} from '../core/pdf.js';
import { markGap } from '../core/snapshot.js';
import { runUnlessAborted } from '../util/waiting.js';
import type { AutomationContext } from './context.js';
import { withReferences } from './references.js';

const REASONS: Record<PdfFailure, string> = {
  loading: 'it is still loading. Read the page again',
  unavailable:
    'the browser does not hand over the file through this connection, and a second request might repeat an action or bring another file',
  encrypted: 'it is encrypted, and needs a password',
  damaged: 'the file is damaged, or is no PDF',
  'size-limit': `the file has over ${MAX_PDF_SIZE} bytes`,
  'page-limit': `it has over ${MAX_PDF_PAGES} pages`,
  'text-limit': `it has over ${MAX_PDF_TEXT_SIZE} characters`,
  'time-limit': `it takes over ${MAX_PDF_PARSE_MS / 1000} s to read`,
  'memory-limit': `it takes over ${MAX_PDF_MEMORY} bytes of memory to read`,
};

/** The text of the PDF that a frame shows, with a heading for each page. It is never empty. */
export async function snapshotPdf(context: AutomationContext, frame: DriverFrame): Promise<string> {
  const { readPdf, capture } = context.driver;
  const { signal } = context.progress;
  const content = await runUnlessAborted(signal, () => readPdf?.(frame));
  signal.throwIfAborted();
  if (!context.isCurrent(frame)) return markGap('A PDF, which went away while it was read. Read the page again.');
  const advice = capture ? 'webmcp_screenshot shows what is in view.' : 'Ask the person what it shows.';
  // The text has no element marks, so this only escapes what looks like a reference.
  const text = withReferences(frame, formatPdf(content ?? { pages: [], failure: 'unavailable' }, advice));
  return content?.pages.length && frame !== context.driver.mainFrame() ? `${text}\n\n(End of the PDF.)` : text;
}

function formatPdf({ pages, pageCount, failure, isFromCache, isEdited }: PdfContent, advice: string): string {
  const pdf = pageCount === undefined ? 'A PDF' : `A PDF of ${pageCount} page${pageCount === 1 ? '' : 's'}`;
  if (failure && !pages.length) return markGap(`${pdf}, which can't be read: ${REASONS[failure]}. ${advice}`);
  const notes = [
    `(${pdf}, as text without its pictures. ${advice})`,
    isFromCache &&
      "(The text is from the browser's cache. If the address was loaded again since, the tab may show an older file.)",
    isEdited && markGap(`What was typed or drawn in the PDF viewer is not in the text. ${advice}`),
    failure && markGap(`The PDF is left out from page ${pages.length + 1} on: ${REASONS[failure]}.`),
  ];
  const sections = pages.map((page, index) =>
    [`# PDF page ${index + 1} of ${pageCount}`, describeProblem(page, index + 1), page.text]
      .filter(Boolean)
      .join('\n\n'),
  );
  return [notes.filter(Boolean).join('\n'), ...sections].join('\n\n');
}

function describeProblem({ text, problem }: PdfPage, number: number): string | undefined {
  const page = `Page ${number} of the PDF`;
  if (problem === 'damaged') return markGap(`${page} is damaged, and can't be read.`);
  if (problem === 'fonts') return markGap(`${page} has text in a font that can't be decoded. Take a screenshot.`);
  return text ? undefined : markGap(`${page} has no text: it is a picture, such as a scan, or blank.`);
}
