import { outcomeUnknownError } from '../../../core/errors.js';
import { errorMessage } from '../../../util/error-message.js';
import { PendingRequests, RunningRequests } from '../../../util/requests.js';
import { acquireLock, listHeldLocks, type ReleaseLock, waitForLockRelease } from './locks.js';

/** The asynchronous form of an interface. Each method takes one value and a signal, so it can be called across tabs. */
export type AsyncService<Methods> = {
  [Name in keyof Methods]: Methods[Name] extends () => infer Output
    ? (input?: undefined, signal?: AbortSignal) => Promise<Output>
    : Methods[Name] extends (input: infer Input) => infer Output
      ? (input: Input, signal?: AbortSignal) => Promise<Output>
      : never;
};

type AnyMethod = (input: unknown, signal?: AbortSignal) => Promise<unknown>;
type CallMessage = { id: string; method: string; input: unknown } | { id: string; method?: undefined };

/** How long a call still waits after its service has gone, since the answer may be on its way. */
const LAST_ANSWER_MS = 100;
const localServices = new Map<string, object>();
const requests = new PendingRequests<{ value?: unknown; error?: string }>();

/** Lets this origin's tabs and service worker call the object's own methods, until the returned function is called. */
export async function exposeService(name: string, methods: object): Promise<ReleaseLock> {
  const address = `offer ${name} ${crypto.randomUUID()}`;
  const channel = new BroadcastChannel(address);
  const running = new RunningRequests();
  channel.onmessage = async ({ data }: MessageEvent<CallMessage>) => {
    if (data.method === undefined) return running.cancel(data.id);
    const reply = new BroadcastChannel(data.id);
    try {
      if (!Object.hasOwn(methods, data.method)) throw new Error('The other tab is of another version. Reload it.');
      const method = Reflect.get(methods, data.method) as AnyMethod;
      reply.postMessage({ value: await running.run(data.id, (signal) => method(data.input, signal)) });
    } catch (cause) {
      reply.postMessage({ error: errorMessage(cause) });
    }
    reply.close();
  };
  localServices.set(name, methods);
  const release = await acquireLock(address);
  return () => {
    localServices.delete(name);
    channel.close();
    release?.();
  };
}

/** The service of that name: the object itself if this tab exposes it, or else a proxy to the tab that does. */
export async function findService<Methods>(name: string): Promise<AsyncService<Methods> | undefined> {
  if (localServices.has(name)) return localServices.get(name) as AsyncService<Methods>;
  const [address] = await listHeldLocks(`offer ${name} `);
  if (!address) return undefined;
  const remote = (_: object, method: string): AnyMethod | undefined =>
    method === 'then' ? undefined : (input, signal) => callRemote(address, method, input, signal);
  return new Proxy({}, { get: remote }) as AsyncService<Methods>;
}

async function callRemote(address: string, method: string, input: unknown, signal?: AbortSignal): Promise<unknown> {
  // Every tab hears a broadcast, so each answer has a channel of its own.
  const replyTo = crypto.randomUUID();
  const [channel, reply] = [new BroadcastChannel(address), new BroadcastChannel(replyTo)];
  const settled = new AbortController();
  const answer = requests.send({
    signal,
    send(id) {
      reply.onmessage = ({ data }) => requests.resolve(id, data);
      const gone = (): void => requests.reject(id, outcomeUnknownError('The tab that ran the site was closed'));
      void waitForLockRelease(address, settled.signal).then(() => setTimeout(gone, LAST_ANSWER_MS));
      channel.postMessage({ id: replyTo, method, input });
    },
    cancel: () => channel.postMessage({ id: replyTo }),
    read({ value, error }) {
      if (error !== undefined) throw new Error(error);
      return value;
    },
  });
  return answer.finally(() => {
    settled.abort();
    channel.close();
    reply.close();
  });
}
