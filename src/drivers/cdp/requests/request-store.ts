import {
  MAX_KEPT_FAILURES,
  MAX_LOGGED_REQUESTS,
  type RequestBodies,
  type StreamMessage,
} from '../../../core/request-log.js';
import { lengthOf, type RecordedRequest } from './recorded-request.js';

/** How many messages are kept of one WebSocket or event stream. */
export const MAX_KEPT_MESSAGES = 100;
/** The characters of all bodies and messages that pagewire itself holds for a tab. */
export const MAX_KEPT_PAYLOADS_LENGTH = 4_000_000;

/** Holds a tab's requests within bounds, and drops the oldest first. */
export class RequestStore {
  readonly dropped = { requests: 0, staticFiles: 0 };
  readonly #requests = new Set<RecordedRequest>();
  /** Kept apart, since a development server sends thousands, which would push out all else. */
  readonly #staticFiles = new Set<RecordedRequest>();
  readonly #failures = new Set<RecordedRequest>();
  /** The requests that hold bodies or messages, with the latest to get any last. */
  readonly #holders = new Set<RecordedRequest>();
  #keptLength = 0;
  #lastId = 0;

  get isEmpty(): boolean {
    return !this.#lastId;
  }

  /** Gives the request its id, and lists it. */
  add(request: RecordedRequest): void {
    request.id = ++this.#lastId;
    this.#put(request, request.isStatic ? 'staticFiles' : 'requests');
  }

  /** Any request may be given, also one that is not listed. */
  addFailure(request: RecordedRequest): void {
    request.failedAt ??= performance.now();
    this.#failures.add(request);
    const [oldest] = this.#failures;
    if (oldest && this.#failures.size > MAX_KEPT_FAILURES) this.#drop(oldest, this.#failures);
    if (this.#staticFiles.delete(request)) this.#put(request, 'requests');
  }

  /** Removes a request that has turned out to be recorded twice. */
  remove(request: RecordedRequest): void {
    for (const each of [this.#requests, this.#staticFiles, this.#failures]) this.#drop(request, each);
  }

  requests(): RecordedRequest[] {
    return [...this.#requests, ...this.#staticFiles].sort((a, b) => (a.id ?? 0) - (b.id ?? 0));
  }

  failures(): RecordedRequest[] {
    return [...this.#failures];
  }

  keepBodies(request: RecordedRequest, bodies: RequestBodies): void {
    if (!this.#has(request)) return;
    const before = request.keptLength;
    Object.assign(request.keptBodies, bodies);
    this.#count(request, request.keptLength - before);
  }

  keepMessage(request: RecordedRequest, message: StreamMessage): void {
    // A socket that is still in use matters more than the requests which have pushed it out of the list.
    if (!this.#requests.delete(request)) this.dropped.requests--;
    this.#put(request, 'requests');
    const oldest = request.messages.push(message) > MAX_KEPT_MESSAGES ? request.messages.shift() : undefined;
    if (oldest) request.droppedMessages++;
    this.#count(request, lengthOf(message.payload) - lengthOf(oldest?.payload));
  }

  #has(request: RecordedRequest): boolean {
    return this.#requests.has(request) || this.#staticFiles.has(request) || this.#failures.has(request);
  }

  #put(request: RecordedRequest, group: keyof RequestStore['dropped']): void {
    const requests = group === 'requests' ? this.#requests : this.#staticFiles;
    const [oldest] = requests.add(request);
    if (!oldest || requests.size <= MAX_LOGGED_REQUESTS) return;
    this.#drop(oldest, requests);
    this.dropped[group]++;
  }

  #drop(request: RecordedRequest, from: Set<RecordedRequest>): void {
    from.delete(request);
    if (!this.#has(request)) this.#release(request);
  }

  #count(request: RecordedRequest, addedLength: number): void {
    this.#keptLength += addedLength;
    this.#holders.delete(request);
    for (const holder of this.#holders.add(request)) {
      if (this.#keptLength <= MAX_KEPT_PAYLOADS_LENGTH) return;
      this.#release(holder);
    }
  }

  #release(request: RecordedRequest): void {
    if (!this.#holders.delete(request)) return;
    this.#keptLength -= request.keptLength;
    request.keptBodies = {};
    request.droppedMessages += request.messages.splice(0).length;
  }
}
