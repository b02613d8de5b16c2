// One site's PHP. The page ends this worker when a job takes too long, and starts another from its copy of the files.
import { messageOf } from '../../core/errors.js';
import { MAX_PHP_OUTPUT_SIZE, MAX_SITE_SIZE } from '../../core/limits.js';
import { DOCUMENT_ROOT } from '../paths.js';
import { boot, type Machine } from './boot.js';
import { fileJobs } from './file-jobs.js';
import { Journal } from './journal.js';
import type { JobInput, JobName, JobOutput, WorkerMessage } from './protocol.js';
import type { PhpResponse } from './runtime.js';

type Handlers = { [Name in JobName]?: (input: JobInput<Name>) => JobOutput<Name> | Promise<JobOutput<Name>> };

// PHP's loader expects Node's.
Object.assign(globalThis, { setImmediate: (work: () => void) => setTimeout(work) });

const send = (message: WorkerMessage): void => postMessage(message);
let emails: Promise<ArrayBuffer>[] = [];
let used = { printed: 0, wrote: 0 };
let isBroken = false;

function giveUp(reason: string): void {
  if (!isBroken) send({ type: 'broken', reason });
  isBroken = true;
}

/** A loop that prints or writes would use up the tab's memory long before its time. */
function meter(what: keyof typeof used, limit: number): (size: number) => void {
  return (size) => {
    used[what] += size;
    if (used[what] > limit) giveUp(`PHP ${what} more than the limit of ${limit} bytes`);
  };
}

const journal = new Journal(meter('wrote', MAX_SITE_SIZE));
let handlers: Handlers = {
  async boot(options) {
    const machine = await boot(options, {
      journal,
      onProgress: (caption) => send({ type: 'progress', caption }),
      onOutput: meter('printed', MAX_PHP_OUTPUT_SIZE),
      onEmail: (message) => emails.push(message),
    });
    handlers = { ...phpJobs(machine), ...fileJobs(machine.php) };
  },
};

function phpJobs({ runtime, handler, php }: Machine): Handlers {
  /** A script that fails is thrown with its response. Anything else is a crash of PHP itself. */
  function survive(cause: { response?: PhpResponse }): PhpResponse {
    if (cause.response) return cause.response;
    giveUp(`PHP crashed (${messageOf(cause).trim().split('\n')[0]})`);
    throw cause;
  }

  /** A script's chdir() would otherwise outlast it. */
  const goHome = (): void => php.chdir(php.isDir(DOCUMENT_ROOT) ? DOCUMENT_ROOT : '/');

  return {
    async run(options) {
      goHome();
      const { bytes, errors, exitCode } = await php.run(options).catch(survive);
      return { text: new TextDecoder().decode(bytes), errors, exitCode };
    },
    async request(request) {
      goHome();
      const { httpStatusCode, headers, bytes } = await handler.request(request).catch(survive);
      return { status: httpStatusCode, headers, body: bytes };
    },
    async blueprint(blueprint) {
      const { compileBlueprintForExecution } = await runtime.loadBlueprints();
      await (await compileBlueprintForExecution(blueprint)).run(php);
    },
  };
}

addEventListener('message', async ({ data: { name, input } }: MessageEvent<{ name: JobName; input: never }>) => {
  used = { printed: 0, wrote: 0 };
  emails = [];
  let outcome: { value?: unknown; error?: string };
  try {
    outcome = { value: await handlers[name]?.(input) };
  } catch (cause) {
    outcome = { error: messageOf(cause) };
  }
  const sent = (await Promise.allSettled(emails)).flatMap((email) => (email.status === 'fulfilled' ? email.value : []));
  try {
    send({ type: 'done', ...outcome, effects: { changes: journal.take(), emails: sent } });
  } catch (cause) {
    giveUp(`The site's files could not be read (${messageOf(cause)})`);
  }
});
