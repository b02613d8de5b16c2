// The thread of a sandbox. It is ended from outside when its job takes too long.
import { parentPort } from 'node:worker_threads';
import type { FromWorker, ToWorker } from '../protocol.js';
import { Run } from './run.js';

const send = (message: FromWorker): void => parentPort?.postMessage(message);
let run: Run | undefined;

parentPort?.on('message', (message: ToWorker) => {
  if (!('job' in message)) return run?.answer(message.id, message.reply);
  run = new Run(message.job, (sent) => {
    if ('ending' in sent) run = undefined;
    send(sent);
  });
  void run.start();
});
