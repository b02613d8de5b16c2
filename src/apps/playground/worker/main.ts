// The Web Worker that runs one site's PHP. The shell terminates it when a job takes too long, and starts another from
// its own copy of the files.

import { DOCUMENT_ROOT } from '../../../protocol/playground/paths.js';
import { MAX_SITE_SIZE } from '../../../protocol/playground/site-files.js';
import { errorMessage } from '../../../util/error-message.js';
import { ignore } from '../../../util/ignore.js';
import { type BootedPhp, bootPhp } from './boot.js';
import { trimEmailHistory } from './email-history.js';
import { createFileJobs } from './file-jobs.js';
import { applyChanges, ignoringPermissions } from './file-system.js';
import { FileJournal } from './journal.js';
import { MAX_KEPT_PHP_ERRORS, PHP_LOG_DATE, type PhpError, PhpErrorTally, parsePhpError } from './php-errors.js';
import type { JobInput, JobName, JobOutput, WorkerMessage } from './protocol.js';
import type { PhpResponse } from './runtime.js';

/** The most bytes that one request or script may print. */
export const MAX_PHP_OUTPUT_SIZE = 134_217_728;

type Handlers = { [Name in JobName]?: (input: JobInput<Name>) => JobOutput<Name> | Promise<JobOutput<Name>> };

const MAX_LOG_DATE_LENGTH = 64;

// PHP's loader expects Node's `setImmediate`.
Object.assign(globalThis, { setImmediate: (work: () => void) => setTimeout(work) });

const send = (message: WorkerMessage): void => postMessage(message);
let emails = Promise.resolve<ArrayBuffer[]>([]);
let used = { printed: 0, wrote: 0 };
let isBroken = false;
let logged = new PhpErrorTally<PhpError>(MAX_KEPT_PHP_ERRORS);
/** What this job has appended to a log file of the site, such as debug.log. */
let fileLog = '';

function reportBroken(reason: string): void {
  if (!isBroken) send({ type: 'broken', reason });
  isBroken = true;
}

/**
 * Counts bytes against a limit. A loop that prints or writes would use up the tab's memory long before its time limit.
 */
function meter(what: keyof typeof used, limit: number): (size: number) => void {
  return (size) => {
    used[what] += size;
    if (used[what] > limit) reportBroken(`PHP ${what} more than the limit of ${limit} bytes`);
  };
}

/** PHP writes each entry of its log in one piece. */
function onLog(bytes: Uint8Array): void {
  const entry = new TextDecoder().decode(bytes);
  if (entry.trim()) logged.add(parsePhpError(entry));
}

function onAppend(bytes: Uint8Array): void {
  if (!PHP_LOG_DATE.test(String.fromCharCode(...bytes.subarray(0, MAX_LOG_DATE_LENGTH)))) return;
  onLog(bytes);
  fileLog += new TextDecoder().decode(bytes);
}

function onEmail(message: Promise<ArrayBuffer>): void {
  emails = Promise.all([emails, message.catch(ignore([]))]).then((all) => trimEmailHistory(all.flat()));
}

const journal = new FileJournal({ onWrite: meter('wrote', MAX_SITE_SIZE), onAppend });
let handlers: Handlers = {
  async boot(options) {
    const booted = await bootPhp(options, {
      journal,
      onProgress: (caption) => send({ type: 'progress', caption }),
      onOutput: meter('printed', MAX_PHP_OUTPUT_SIZE),
      onStderr: onLog,
      onEmail,
    });
    handlers = { ...phpJobs(booted), ...createFileJobs(booted.php) };
  },
};

function phpJobs({ runtime, handler, php, disk, protect }: BootedPhp): Handlers {
  /** The runtime rejects with the response of a script that failed. Any other rejection is a crash of PHP itself. */
  function responseOfFailure(cause: { response?: PhpResponse }): PhpResponse {
    if (cause.response) return cause.response;
    reportBroken(`PHP crashed (${errorMessage(cause).trim().split('\n')[0]})`);
    throw cause;
  }

  /** A script's chdir() would otherwise outlast it. */
  const resetWorkingDirectory = (): void =>
    ignoringPermissions(disk(), () => php.chdir(php.isDir(DOCUMENT_ROOT) ? DOCUMENT_ROOT : '/'));

  return {
    async run({ code, env }) {
      resetWorkingDirectory();
      const { bytes, errors, exitCode } = await php.run({ code, env }).catch(responseOfFailure);
      return { text: new TextDecoder().decode(bytes), errors: errors + fileLog, logged: logged.list(), exitCode };
    },
    async request(request) {
      resetWorkingDirectory();
      const { httpStatusCode, headers, bytes } = await handler.request(request).catch(responseOfFailure);
      return { status: httpStatusCode, headers, body: bytes, errors: logged.list() };
    },
    apply({ changes, readOnly }) {
      ignoringPermissions(disk(), () => {
        applyChanges(php, disk(), changes);
        protect(readOnly);
      });
    },
    async blueprint(blueprint) {
      const { compileBlueprintForExecution } = await runtime.loadBlueprints();
      await (await compileBlueprintForExecution(blueprint)).run(php);
    },
  };
}

addEventListener('message', async ({ data: { name, input } }: MessageEvent<{ name: JobName; input: never }>) => {
  used = { printed: 0, wrote: 0 };
  emails = Promise.resolve([]);
  logged = new PhpErrorTally(MAX_KEPT_PHP_ERRORS);
  fileLog = '';
  let outcome: { value?: unknown; error?: string };
  try {
    outcome = { value: await handlers[name]?.(input) };
  } catch (cause) {
    outcome = { error: errorMessage(cause) };
  }
  const sent = await emails;
  try {
    send({ type: 'done', ...outcome, effects: { ...journal.take(), emails: sent, errors: logged.list() } });
  } catch (cause) {
    reportBroken(`The site's files could not be read (${errorMessage(cause)})`);
  }
});
