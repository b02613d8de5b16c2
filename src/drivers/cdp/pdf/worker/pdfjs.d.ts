// The parts of PDF.js that are used. unpdf's own declarations import files without their extensions, which do not resolve.
declare module 'unpdf/pdfjs' {
  export interface TextItem {
    str: string;
    dir: 'ltr' | 'rtl' | 'ttb';
    transform: [number, number, number, number, number, number];
    width: number;
    height: number;
  }

  export interface PDFPageProxy {
    /** The degrees by which the page is shown turned. */
    rotate: number;
    getTextContent(): Promise<{ items: TextItem[] }>;
    getAnnotations(): Promise<import('./annotations.js').Annotation[]>;
    cleanup(): boolean;
  }

  export interface PDFDocumentProxy {
    numPages: number;
    getPage(number: number): Promise<PDFPageProxy>;
    cleanup(): Promise<void>;
  }

  export function getDocument(options: {
    data: Uint8Array;
    CMapReaderFactory: new () => { fetch(): Promise<unknown> };
    isEvalSupported: boolean;
    useWorkerFetch: boolean;
    useWasm: boolean;
    verbosity: number;
  }): { promise: Promise<PDFDocumentProxy> };
}
