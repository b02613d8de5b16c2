import type { WebSocket } from 'ws';
import { PagewireError } from '../../core/errors.js';
import { Channels } from '../../protocol/channels.js';
import { type FromExtension, type FromPagewire, openControl, type Services } from '../../protocol/link.js';
import { Requests } from '../../util/requests.js';

type Reply = FromExtension & { type: 'result' };

export const linkLost = (): PagewireError =>
  new PagewireError('unavailable', 'The connection to the extension was lost. List the pages, and try again.');

/** One socket of the paired extension. */
export class Link {
  readonly channels: Channels;
  readonly send: (message: FromPagewire) => void;
  isOpen = true;
  readonly #socket: WebSocket;
  readonly #requests = new Requests<Reply>();

  constructor(socket: WebSocket, onMessage: (message: FromExtension) => void, onEnd: () => void) {
    this.#socket = socket;
    this.channels = new Channels((packet) => socket.send(packet));
    socket.on('message', (data) => this.channels.receive(`${data}`));
    socket.on('close', () => this.channels.endAll());
    const receive = (message: FromExtension): void =>
      message.type === 'result' ? this.#requests.answer(message.id, message) : onMessage(message);
    // The first channel ends first, so `onEnd` has said why before those of the documents do.
    this.send = openControl<FromPagewire, FromExtension>(this.channels, receive, () => {
      this.isOpen = false;
      onEnd();
      this.#requests.failAll(linkLost);
      this.close();
    }).send;
  }

  ask<Service extends keyof Services>(
    service: Service,
    given: Parameters<Services[Service]>,
    signal?: AbortSignal,
  ): Promise<Awaited<ReturnType<Services[Service]>>> {
    if (!this.isOpen) return Promise.reject(linkLost());
    return this.#requests.ask({
      signal,
      send: (id) => this.send({ type: 'request', id, service, given }),
      read({ value, code, message = '' }) {
        if (code) throw new PagewireError(code, message);
        return value as Awaited<ReturnType<Services[Service]>>;
      },
    });
  }

  close(): void {
    this.#socket.terminate();
    this.channels.endAll();
  }
}
