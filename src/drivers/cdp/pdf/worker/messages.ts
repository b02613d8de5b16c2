import type { PdfFailure, PdfPage } from '../../../../core/pdf.js';

/** The `workerData` of the thread that parses a PDF. */
export interface PdfJob {
  bytes: Uint8Array;
  maxPages: number;
  maxTextSize: number;
}

/** What that thread reports. Pages come one by one, so that those before a limit are kept. */
export type PdfWorkerMessage =
  { type: 'opened'; pageCount: number } | { type: 'page'; page: PdfPage } | { type: 'ended'; failure?: PdfFailure };
