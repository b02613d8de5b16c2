// Gets the bytes of a PDF that a frame shows, without a request to its server.
import { isPdfType, type PdfFile } from '../../core/pdf.js';

/** The parts of Chromium's `<pdf-viewer>` that its Download button uses. They are no public API, so any may be absent. */
interface PdfViewer extends Element {
  loadState_?: 'loading' | 'success' | 'failed';
  showPasswordDialog_?: boolean;
  hasEdits_?: boolean;
  hasCommittedInk2Edits_?: boolean;
  pluginController_?: {
    /** The first block has to be asked for with a size of 0. */
    getSaveDataBlock?(
      type: 'ORIGINAL',
      offset: number,
      size: number,
    ): Promise<{ dataToSave: ArrayBuffer; totalFileSize: number }>;
  };
}

/** The viewer refuses a larger block than this. */
const BLOCK_SIZE = 16_000_000;

const findViewer = (): PdfViewer | null => document.querySelector<PdfViewer>('pdf-viewer');

/** Runs in the frame of Chromium's viewer, and gives the very bytes that it shows. */
export async function readFromViewer(maxSize: number): Promise<PdfFile> {
  const viewer = findViewer();
  if (!viewer?.matches(':defined') || document.readyState !== 'complete') return { failure: 'loading' };
  if (viewer.showPasswordDialog_) return { failure: 'encrypted' };
  if (viewer.loadState_ === 'loading') return { failure: 'loading' };
  if (viewer.loadState_ === 'failed') return { failure: 'damaged' };
  const controller = viewer.pluginController_;
  if (!controller?.getSaveDataBlock) return { failure: 'unavailable' };
  const blocks: ArrayBuffer[] = [];
  let [offset, size] = [0, 0];
  do {
    const block = await controller.getSaveDataBlock('ORIGINAL', offset, Math.min(size - offset, BLOCK_SIZE));
    size ||= block.totalFileSize;
    if (size > maxSize) return { failure: 'size-limit' };
    if (!block.dataToSave.byteLength) return { failure: 'unavailable' };
    blocks.push(block.dataToSave);
    offset += block.dataToSave.byteLength;
  } while (offset < size);
  return { base64: await toBase64(new Blob(blocks)) };
}

/** Runs in the frame of Chromium's viewer. */
export function isEditedInViewer(): boolean {
  const viewer = findViewer();
  return Boolean(viewer?.hasEdits_ || viewer?.hasCommittedInk2Edits_);
}

/** Runs in the PDF's own document. Some browsers have the viewer in an `<embed>` there, as a page of its own and no frame. */
export function hasEmbeddedViewer(): boolean {
  return document.querySelector('body > embed') !== null;
}

/** Runs in the PDF's own document, and gives what the browser has stored for its address. */
export async function readFromCache(maxSize: number): Promise<PdfFile> {
  // A service worker would get the request, and could pass it on to the server.
  if (navigator.serviceWorker?.controller) return { failure: 'unavailable' };
  const response = await fetch(location.href, { cache: 'only-if-cached', mode: 'same-origin', redirect: 'error' });
  const type = response.headers.get('content-type')?.split(';')[0]?.trim().toLowerCase();
  if (response.status !== 200 || !isPdfType(type)) return { failure: 'unavailable' };
  const blob = await response.blob();
  if (blob.size > maxSize) return { failure: 'size-limit' };
  return { base64: await toBase64(blob), isFromCache: location.protocol !== 'blob:' };
}

function toBase64(blob: Blob): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(`${reader.result}`.replace(/^.*?base64,/, ''));
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(blob);
  });
}
