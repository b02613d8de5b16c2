// The worker thread that parses one PDF. It is a bundle of its own, and the only one with PDF.js in it.
import { parentPort, workerData } from 'node:worker_threads';
import { getDocument } from 'unpdf/pdfjs';
import type { PdfFailure, PdfPage } from '../../../../core/pdf.js';
import type { PdfJob, PdfWorkerMessage } from './messages.js';
import { readPage } from './read-page.js';

const send = (message: PdfWorkerMessage): void => parentPort?.postMessage(message);

/** PDF.js drops a font's text without an error if it can't get the font's character map. None of those is bundled. */
let lacksCharacterMap = false;
class MissingCharacterMaps {
  fetch(): Promise<never> {
    lacksCharacterMap = true;
    return Promise.reject(new Error('No character maps are bundled'));
  }
}

async function parse({ bytes, maxPages, maxTextSize }: PdfJob): Promise<PdfFailure | undefined> {
  // PDF.js is given no address, so it has nothing to request. It runs a file's scripts only in a viewer.
  const pdf = await getDocument({
    data: bytes,
    CMapReaderFactory: MissingCharacterMaps,
    isEvalSupported: false,
    useWorkerFetch: false,
    useWasm: false,
    verbosity: 0,
  }).promise;
  send({ type: 'opened', pageCount: pdf.numPages });
  let room = maxTextSize;
  for (let number = 1; number <= pdf.numPages; number++) {
    if (number > maxPages) return 'page-limit';
    const page = await pdf
      .getPage(number)
      .then(readPage)
      .catch((): PdfPage => ({ text: '', problem: 'damaged' }));
    if (lacksCharacterMap) {
      page.problem ??= 'fonts';
      lacksCharacterMap = false;
      // A font that stayed loaded would not ask again on the next page that uses it.
      await pdf.cleanup();
    }
    room -= page.text.length;
    if (room < 0) return 'text-limit';
    send({ type: 'page', page });
  }
  return undefined;
}

// PDF.js leaves promises of its own unhandled in a damaged file, whose other pages can still be read.
process.on('unhandledRejection', () => {});
const failure = await parse(workerData).catch(
  (error: Error): PdfFailure => (error.name === 'PasswordException' ? 'encrypted' : 'damaged'),
);
send({ type: 'ended', failure });
