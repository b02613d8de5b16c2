import type { ProtocolMapping } from 'devtools-protocol/types/protocol-mapping.js';
import { DriverError } from '../../core/page-driver.js';
import type { CdpEvents, FilteredCdpEvents } from '../../protocol/cdp-events.js';
import { MAX_CDP_MESSAGE_SIZE } from '../../protocol/cdp-events.js';
import { debug, describeErrorForLog } from '../../util/debug.js';
import { attempt, ignore } from '../../util/ignore.js';
import { createListeners } from '../../util/listeners.js';
import { PendingRequests } from '../../util/requests.js';

type Commands = ProtocolMapping.Commands;
/** The `Browser` and `WebMCP` domains are of no use through the extension, which reads tools in the page and has no browser session. */
type Events = FilteredCdpEvents & Pick<CdpEvents, keyof CdpEvents & `${'Browser' | 'WebMCP'}.${string}`>;
type Reply<Method extends keyof Commands> = Commands[Method]['returnType'];

/** Carries whole CDP messages: a pipe or a WebSocket. */
export interface CdpTransport {
  send(message: string): void;
  listen(onMessage: (message: string) => void, onClose: () => void): void;
  close(): void;
}

/** The browser refused a command, or went away before it answered. */
export class CdpError extends DriverError {}

/** Stands in for the output of a `WebMCP.toolResponded` that is too large to parse. */
export const OVERSIZED_OUTPUT = Symbol('oversized');

interface Command {
  id: number;
  method: string;
  params?: unknown;
}

interface Message {
  id?: number;
  result?: unknown;
  error?: { message: string; code?: number };
  method?: string;
  params?: unknown;
  sessionId?: string;
}

/** A CDP session: the commands and events of one target, or of the browser itself. */
export class CdpSession {
  /** Fires for every event, after the listeners for its name. */
  readonly events = createListeners<{ method: string; params: unknown }>();
  readonly #write: (command: Command) => void;
  readonly #requests: PendingRequests<unknown>;
  readonly #listeners = new Map<string, ((params: never) => void)[]>();
  readonly #endListeners: ((cause: string) => void)[] = [];
  #endCause: string | undefined;

  constructor(write: (command: Command) => void, ids: { last: number }) {
    this.#write = write;
    this.#requests = new PendingRequests(ids);
    // The session outlives its process, whose commands nobody will answer.
    this.on('Inspector.targetCrashed', () => this.#requests.rejectAll(() => new CdpError('The tab crashed')));
  }

  get hasEnded(): boolean {
    return this.#endCause !== undefined;
  }

  /** `onReply` runs before any later event is handled, which code after an `await` can't count on. What it throws fails the command. */
  send<Method extends keyof Commands>(
    method: Method,
    params?: Commands[Method]['paramsType'][0],
    onReply?: (reply: Reply<Method>) => void,
  ): Promise<Reply<Method>> {
    if (this.#endCause) return Promise.reject(new CdpError(this.#endCause));
    return this.#requests.send({
      send: (id) => this.#write({ id, method, params }),
      read(reply) {
        onReply?.(reply as Reply<Method>);
        return reply as Reply<Method>;
      },
    });
  }

  /** Sends a command whose failure doesn't matter, as when its target has just gone. */
  sendMayFail<Method extends keyof Commands>(
    method: Method,
    params?: Commands[Method]['paramsType'][0],
    onReply?: (reply: Reply<Method>) => void,
  ): Promise<Reply<Method> | undefined> {
    return this.send(method, params, onReply).catch(ignore());
  }

  /** Has only the events and fields that also come through the extension. Returns the function that stops listening. */
  on<Event extends keyof Events>(event: Event, listener: (params: Events[Event]) => void): () => void {
    return this.#listen(event, listener);
  }

  /** As `on`, with every event and field, for code that never runs through the extension. */
  onUnfiltered<Event extends keyof CdpEvents>(event: Event, listener: (params: CdpEvents[Event]) => void): () => void {
    return this.#listen(event, listener);
  }

  #listen(event: string, listener: (params: never) => void): () => void {
    this.#listeners.set(event, [...(this.#listeners.get(event) ?? []), listener]);
    return () => void this.#listeners.set(event, this.#listeners.get(event)?.filter((each) => each !== listener) ?? []);
  }

  onEnd(listener: (cause: string) => void): void {
    this.#endListeners.push(listener);
  }

  receive({ id, result, error, method, params }: Message): void {
    if (id === undefined) {
      if (!method) return;
      for (const listener of this.#listeners.get(method) ?? []) callListener(method, () => listener(params as never));
      callListener(method, () => this.events.emit({ method, params }));
      return;
    }
    if (error) this.#requests.reject(id, Object.assign(new CdpError(error.message), { code: error.code }));
    else this.#requests.resolve(id, result);
  }

  end(cause: string): void {
    if (this.#endCause) return;
    this.#endCause = cause;
    for (const listener of this.#endListeners) callListener('the end of a session', () => listener(cause));
    this.#requests.rejectAll(() => new CdpError(cause));
  }
}

/** One connection to a browser, shared by all of its sessions. */
export class CdpConnection {
  readonly root: CdpSession;
  readonly #transport: CdpTransport;
  readonly #sessions = new Map<string | undefined, { session: CdpSession; parent?: CdpSession }>();
  readonly #ids = { last: 0 };

  constructor(transport: CdpTransport) {
    this.#transport = transport;
    this.root = this.createSession(undefined, undefined);
    transport.listen(
      (text) => this.#receive(text),
      () => this.root.end('The connection to the browser was lost'),
    );
  }

  /** Registers a session that `parent` has just announced. It ends when it is detached or its parent ends. */
  createSession(sessionId: string | undefined, parent: CdpSession | undefined): CdpSession {
    const session = new CdpSession((command) => this.#send({ ...command, sessionId }), this.#ids);
    this.#sessions.set(sessionId, { session, parent });
    session.on('Target.detachedFromTarget', (child) =>
      this.#sessions.get(child.sessionId)?.session.end('The tab or frame was closed'),
    );
    session.onEnd((cause) => {
      this.#sessions.delete(sessionId);
      for (const child of this.#sessions.values()) if (child.parent === session) child.session.end(cause);
    });
    return session;
  }

  close(): void {
    this.root.end('pagewire is shutting down');
    this.#transport.close();
  }

  #send(message: Message): void {
    const text = JSON.stringify(message);
    debug('cdp', () => `sent ${summarizeMessage(message, text)}`);
    this.#transport.send(text);
  }

  #receive(text: string): void {
    const message =
      text.length > MAX_CDP_MESSAGE_SIZE ? parseOversizedMessage(text) : attempt((): Message => JSON.parse(text));
    if (!message) return;
    debug('cdp', () => `received ${summarizeMessage(message, text)}`);
    this.#sessions.get(message.sessionId)?.session.receive(message);
  }
}

/** Logs what a listener throws, so that the other listeners still get the event and the connection stays. */
function callListener(event: string, listener: () => void): void {
  try {
    listener();
  } catch (error) {
    debug('listener', () => `A listener for ${event} threw ${describeErrorForLog(error)}`);
  }
}

function summarizeMessage({ id, method, error, sessionId }: Message, text: string): string {
  const parts = [id && `#${id}`, method, error && `error ${error.code}`, `session ${sessionId ?? 'root'}`];
  return `${parts.filter(Boolean).join(' ')}, ${text.length} characters`;
}

/** Parsing a huge message would hold up every other tab, so only its two ends are read. */
function parseOversizedMessage(text: string): Message {
  const head = text.slice(0, 200);
  const sessionId = /"sessionId":"(\w+)"}$/.exec(text.slice(-100))?.[1];
  const id = /^{"id":(\d+)/.exec(head)?.[1];
  if (id) return { id: Number(id), sessionId, error: { message: 'The answer is too large' } };
  const invocationId = /^{"method":"WebMCP.toolResponded".*?"invocationId":"(\w+)"/.exec(head)?.[1];
  if (!invocationId) return {};
  return {
    method: 'WebMCP.toolResponded',
    sessionId,
    params: { invocationId, status: 'Completed', output: OVERSIZED_OUTPUT },
  };
}
