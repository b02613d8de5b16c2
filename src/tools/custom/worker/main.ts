// The thread of a sandbox. It is ended from outside when its job takes too long.
import { parentPort } from 'node:worker_threads';
import type { MessageFromWorker, MessageToWorker } from '../protocol.js';
import { JobRunner } from './job-runner.js';

const send = (message: MessageFromWorker): void => parentPort?.postMessage(message);
let run: JobRunner | undefined;

parentPort?.on('message', (message: MessageToWorker) => {
  if (!('job' in message)) return run?.answer(message.id, message.reply);
  run = new JobRunner(message.job, (sent) => {
    if ('ending' in sent) run = undefined;
    send(sent);
  });
  void run.start();
});
