// What a driver can tell of a PDF that a frame shows.

/** The bytes of a PDF that is read. In base64 they have to fit into one CDP message. */
export const MAX_PDF_SIZE = 33_554_432;
/** The pages of one PDF that are read. */
export const MAX_PDF_PAGES = 2000;
/** The characters of one PDF's text. */
export const MAX_PDF_TEXT_SIZE = 8_388_608;
/** How long the browser's viewer is waited for, from the first time that a PDF is read. */
export const MAX_PDF_LOAD_MS = 10_000;
/** How long the text of one PDF is extracted for. */
export const MAX_PDF_PARSE_MS = 15_000;
/** The bytes of memory that extracting one PDF's text may take. */
export const MAX_PDF_MEMORY = 536_870_912;

/** The media types for which browsers show their PDF viewer. */
export function isPdfType(mediaType: unknown): boolean {
  return mediaType === 'application/pdf' || mediaType === 'text/pdf';
}

/** Why a PDF, or the rest of one, was not read. With `unavailable`, only another request could get its bytes. */
export type PdfFailure =
  | 'loading'
  | 'unavailable'
  | 'encrypted'
  | 'damaged'
  | 'size-limit'
  | 'page-limit'
  | 'text-limit'
  | 'time-limit'
  | 'memory-limit';

/** A PDF's bytes as a script in the browser gives them. */
export type PdfFile = { base64: string; isFromCache?: boolean } | { failure: PdfFailure };

/** The text of one page of a PDF. */
export interface PdfPage {
  /** Markdown without control characters. Empty where the page has no text. */
  text: string;
  /** `fonts` means that text is missing or garbled, because a font does not say which characters it draws. */
  problem?: 'fonts' | 'damaged';
}

/** A PDF's first pages, which are all of them unless there is a `failure`. */
export interface PdfContent {
  pages: PdfPage[];
  /** Absent where the file could not be opened. */
  pageCount?: number;
  failure?: PdfFailure;
  /** The bytes are the HTTP cache's for its address, which a later request may have replaced. */
  isFromCache?: boolean;
  /** Someone has typed or drawn in the viewer, and the text is that of the file without it. */
  isEdited?: boolean;
}
