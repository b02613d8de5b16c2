// A PDF is untrusted, so it is parsed in a worker thread that can be ended at any moment. Only that thread loads PDF.js.
import { Worker } from 'node:worker_threads';
import pLimit from 'p-limit';
import {
  MAX_PDF_MEMORY,
  MAX_PDF_PAGES,
  MAX_PDF_PARSE_MS,
  MAX_PDF_TEXT_SIZE,
  type PdfContent,
  type PdfFailure,
} from '../../../core/pdf.js';
import { debug, describeErrorForLog } from '../../../util/debug.js';
import { packageFilePath } from '../../../util/node/package-file.js';
import type { PdfJob, PdfWorkerMessage } from './worker/messages.js';

const MEMORY_CHECK_INTERVAL_MS = 20;

/** Memory is measured for the whole process, so one file is parsed at a time. */
const oneAtATime = pLimit(1);

/** Extracts a PDF's text. At a limit it gives the pages that it has so far. Rejects when the signal aborts. */
export function parsePdf(bytes: Uint8Array, signal: AbortSignal): Promise<PdfContent> {
  return oneAtATime(async () => {
    signal.throwIfAborted();
    const content = await runWorker({ bytes, maxPages: MAX_PDF_PAGES, maxTextSize: MAX_PDF_TEXT_SIZE }, signal);
    signal.throwIfAborted();
    return content;
  });
}

/** Resolves once the worker has exited. */
function runWorker(job: PdfJob, signal: AbortSignal): Promise<PdfContent> {
  const memoryBefore = process.memoryUsage.rss();
  const worker = new Worker(packageFilePath('dist/pdf/worker.js'), {
    workerData: job,
    env: {},
    execArgv: [],
    // These keep its output from the process's own, where stdout may be carrying MCP.
    stdout: true,
    stderr: true,
    resourceLimits: { maxOldGenerationSizeMb: MAX_PDF_MEMORY / 2 ** 20 },
  });
  const content: PdfContent = { pages: [] };
  let hasEnded = false;
  function end(failure?: PdfFailure): void {
    if (!hasEnded) content.failure = failure;
    hasEnded = true;
    void worker.terminate();
  }
  const abort = (): void => end();
  signal.addEventListener('abort', abort);
  const timer = setTimeout(end, MAX_PDF_PARSE_MS, 'time-limit');
  // `resourceLimits` does not count typed arrays, into which a small stream can inflate to gigabytes.
  const memoryCheck = setInterval(() => {
    if (process.memoryUsage.rss() - memoryBefore > MAX_PDF_MEMORY) end('memory-limit');
  }, MEMORY_CHECK_INTERVAL_MS);
  worker.on('message', (message: PdfWorkerMessage) => {
    if (hasEnded) return;
    if (message.type === 'opened') content.pageCount = message.pageCount;
    else if (message.type === 'page') content.pages.push(message.page);
    else end(message.failure);
  });
  worker.on('error', (error: NodeJS.ErrnoException) => {
    debug('ignored', () => `The PDF worker threw ${describeErrorForLog(error)}`);
    end(error.code === 'ERR_WORKER_OUT_OF_MEMORY' ? 'memory-limit' : 'damaged');
  });
  return new Promise((resolve) => {
    worker.on('exit', () => {
      end('damaged');
      clearTimeout(timer);
      clearInterval(memoryCheck);
      signal.removeEventListener('abort', abort);
      resolve(content);
    });
  });
}
