import type { PdfContent } from '../../../core/pdf.js';
import type { CdpFrame } from '../frame.js';
import type { CdpTabHandle } from '../tab-handle.js';
import { parsePdf } from './parse-pdf.js';
import { isPdfEdited, readPdfFile } from './viewer.js';

const contents = new WeakMap<CdpFrame, PdfContent>();

/** The text of the PDF that a frame shows, which is parsed once for each document. Rejects when the signal aborts. */
export async function readPdf(tab: CdpTabHandle, frame: CdpFrame, signal: AbortSignal): Promise<PdfContent> {
  let content = contents.get(frame);
  if (!content) {
    const file = await readPdfFile(tab, frame, signal);
    // The viewer may yet finish loading, or be given its password.
    if ('failure' in file) return { pages: [], failure: file.failure };
    content = { ...(await parsePdf(Buffer.from(file.base64, 'base64'), signal)), isFromCache: file.isFromCache };
    contents.set(frame, content);
  }
  return { ...content, isEdited: await isPdfEdited(tab.frames, frame) };
}
