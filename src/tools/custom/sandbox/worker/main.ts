// The entry of a sandbox's worker thread. The main thread terminates it when its job takes too long.
import { parentPort } from 'node:worker_threads';
import type { MessageFromWorker, MessageToWorker } from '../protocol.js';
import { JobRunner } from './job-runner.js';

const send = (message: MessageFromWorker): void => parentPort?.postMessage(message);
let run: JobRunner | undefined;

parentPort?.on('message', (message: MessageToWorker) => {
  if (!('job' in message)) return run?.answer(message.id, message.reply);
  run = new JobRunner(message.job, (sent) => {
    if ('result' in sent) run = undefined;
    send(sent);
  });
  void run.start();
});
