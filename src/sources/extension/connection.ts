import type { WebSocket } from 'ws';
import { PagewireError } from '../../core/errors.js';
import {
  type ExtensionServices,
  type MessageFromExtension,
  type MessageToExtension,
  openControlSession,
} from '../../protocol/extension-link.js';
import { ChannelMultiplexer } from '../../protocol/multiplexer.js';
import { PendingRequests } from '../../util/requests.js';

type Reply = MessageFromExtension & { type: 'result' };

/** The error for a request to an extension whose socket has closed. */
export const connectionLostError = (): PagewireError =>
  new PagewireError('unavailable', 'The connection to the extension was lost. List the pages, and try again.');

/** One WebSocket to the paired extension, which carries a control channel and one for each document or debugged tab. */
export class ExtensionConnection {
  readonly channels: ChannelMultiplexer;
  readonly send: (message: MessageToExtension) => void;
  isOpen = true;
  readonly #socket: WebSocket;
  readonly #requests = new PendingRequests<Reply>();

  constructor(socket: WebSocket, onMessage: (message: MessageFromExtension) => void, onEnd: () => void) {
    this.#socket = socket;
    this.channels = new ChannelMultiplexer((packet) => socket.send(packet));
    socket.on('message', (data) => this.channels.receive(`${data}`));
    socket.on('close', () => this.channels.endAll());
    const receive = (message: MessageFromExtension): void =>
      message.type === 'result' ? this.#requests.resolve(message.id, message) : onMessage(message);
    // The first channel ends first, so `onEnd` has said why before those of the documents do.
    this.send = openControlSession<MessageToExtension, MessageFromExtension>(this.channels, receive, () => {
      this.isOpen = false;
      onEnd();
      this.#requests.rejectAll(connectionLostError);
      this.close();
    }).send;
  }

  request<Service extends keyof ExtensionServices>(
    service: Service,
    given: Parameters<ExtensionServices[Service]>,
    signal?: AbortSignal,
  ): Promise<Awaited<ReturnType<ExtensionServices[Service]>>> {
    if (!this.isOpen) return Promise.reject(connectionLostError());
    return this.#requests.send({
      signal,
      send: (id) => this.send({ type: 'request', id, service, given }),
      read({ value, code, message = '' }) {
        if (code) throw new PagewireError(code, message);
        return value as Awaited<ReturnType<ExtensionServices[Service]>>;
      },
    });
  }

  close(): void {
    this.#socket.terminate();
    this.channels.endAll();
  }
}
