import type { DriverFrame } from '../../core/driver-frame.js';
import type { NetworkRequest } from '../../core/events-driver.js';
import { MAX_NOTE_LENGTH } from '../../core/outcome.js';
import { MAX_TARGET_WAIT_MS, type Step } from '../../core/step.js';
import type { UnfinishedWork } from '../../core/step-effects.js';
import type { TaskTrackerMessage } from '../../core/task-tracker.js';
import { evictOldest } from '../../util/evict-oldest.js';
import { isForOwnSite, isWrite, labelOfRequest } from './step-requests.js';

/**
 * Who sent a request. `step` is a step's handler, or code that goes on from one. `loop` is the same, once it has gone
 * on for so long that it may never end. `interval` is an interval or a mouse move of a step. `unknown` may be a step's,
 * since the task tracker has lost the trail. `page` is the page's own work, and `load` that of a document
 * which has just come.
 */
export type RequestCause = 'step' | 'loop' | 'interval' | 'unknown' | 'page' | 'load';

/** What `PendingWork` needs of the tab. */
export interface PendingWorkHost {
  frame(frameId: string): DriverFrame | undefined;
  /** Whether a frame waits for the response to its navigation. */
  awaitsServer(frameId: string): boolean;
  /** Keeps a request from holding up the hub's wait for the page. */
  excludeRequest(requestId: string): void;
}

interface PendingRequest {
  label: string;
  url: string;
  sender: DriverFrame | undefined;
  sentAt: number;
  /** It may be the page's own, so only the hub's shorter wait is for it. */
  isUncertain: boolean;
  isAwaited: boolean;
  isOwnWrite: boolean;
  isOwnSite: boolean;
  /** The task tracker's number for it. */
  trackerId?: unknown;
  /** The page has shown no interest in the response. A `beacon` is also meant to outlive the page, or is for another site. */
  ignored?: 'request' | 'beacon';
  hasResponse: boolean;
  /** Whether the page reads the body, and whether that is an event stream, which has no end. */
  body?: 'read' | 'stream';
}

/** The requests with one label that a document has sent during the call. */
interface RequestSeries {
  label: string;
  sender: DriverFrame | undefined;
  /** How many of them were sent after the one before had its response. Requests that run together are no polling. */
  rounds: number;
  /** The same since the latest step began. Two steps that each send one are no polling either. */
  roundsInStep: number;
  latestId: string;
  latestAt: number;
  /** The page sends them by itself. */
  isBackground?: boolean;
  /** A step has started them, and they have gone on for too long to be waited for. */
  isPoll?: boolean;
  /** Set once a step's request has been repeated. The repetition counts as over if no further one has come by then. */
  nextBy?: number;
}

/** `possible` is a request that may be a step's. `poll` and `background` are as in `RequestSeries`. */
type RequestRole = 'awaited' | 'possible' | 'poll' | 'background';

interface PendingTimer {
  frame: DriverFrame;
  dueAt: number;
  isAwaited: boolean;
}

/** How long the page gets after a response to render it, or to send its next request. */
const AFTER_RESPONSE_MS = 30;
/** How long a request to the page's own site is waited for although the page ignores its result. */
const IGNORED_REQUEST_MS = 500;
/** A timer counts as ended this long after it was due, since a page can clear one without the task tracker's notice. */
const TIMER_SLACK_MS = 250;
/** A page that is loading may ask one address several times in a row, as with GraphQL. More often than this is polling. */
const MAX_LOADING_ROUNDS = 3;
const MAX_TRACKED = 500;

/** Keeps the requests, response bodies, timers and navigations of frames that one call's steps have started. */
export class PendingWork {
  readonly #host: PendingWorkHost;
  readonly #requests = new Map<string, PendingRequest>();
  /** By frame id and the page's own id. */
  readonly #timers = new Map<string, PendingTimer>();
  readonly #navigatingFrameIds = new Set<string>();
  /** By frame id and label. */
  readonly #series = new Map<string, RequestSeries>();
  /** A saved tool fails if one of its writes fails, so it waits also for those that the page ignores. */
  #isSavedTool = false;
  #latest: PendingRequest | undefined;
  #respondedAt = -Infinity;
  #socketUser: DriverFrame | undefined;

  constructor(host: PendingWorkHost) {
    this.#host = host;
  }

  /** Whether anything is under way that the step should wait for. */
  isPending({ includesTimers = true } = {}, now = performance.now()): boolean {
    if (now - this.#respondedAt < AFTER_RESPONSE_MS) return true;
    if ([...this.#navigatingFrameIds].some(this.#host.awaitsServer)) return true;
    if (includesTimers && this.#liveTimers(now).some(({ isAwaited }) => isAwaited)) return true;
    return this.#liveRequests().some((request) => this.#holdsAnswer(request, now));
  }

  /** No later step waits for what is under way now. */
  giveUp(): void {
    for (const work of [...this.#requests.values(), ...this.#timers.values()]) work.isAwaited = false;
    this.#navigatingFrameIds.clear();
  }

  unfinished(now = performance.now()): UnfinishedWork {
    const requests = this.#liveRequests().filter(({ ignored }) => ignored !== 'beacon');
    const labelsOf = (some: { label: string }[]): string[] => [...new Set(some.map(({ label }) => label))];
    const dueAts = this.#liveTimers(now).map(({ dueAt }) => dueAt);
    const repeated = [...this.#series.values()].filter(
      ({ sender, nextBy = 0 }) => now < nextBy && this.#isCurrent(sender),
    );
    return {
      requests: labelsOf(requests.filter(({ hasResponse }) => !hasResponse)),
      bodies: labelsOf(requests.filter(({ hasResponse, body }) => hasResponse && body)),
      polls: labelsOf(repeated.filter(({ isPoll }) => isPoll || dueAts.length)),
      timerMs: dueAts.length ? Math.max(0, Math.max(...dueAts) - now) : undefined,
      hasUsedSocket: this.#isCurrent(this.#socketUser),
    };
  }

  /** A step begins. What was not known to be an earlier step's is from here on taken for the page's own. */
  noteStep({ isSaved = false }: Step): void {
    this.#isSavedTool = isSaved;
    for (const series of this.#series.values()) series.roundsInStep = 0;
    for (const [id, { isUncertain }] of this.#requests) if (isUncertain) this.#requests.delete(id);
  }

  /** A step has sent a link or a form into a frame. */
  noteNavigation(frameId: string): void {
    evictOldest(this.#navigatingFrameIds.add(frameId), MAX_TRACKED);
  }

  noteRequest(request: NetworkRequest, cause: RequestCause, now = performance.now()): void {
    const { requestId, frameId, kind, url, isRedirect } = request;
    const known = this.#requests.get(requestId);
    if (known) known.url = url;
    if (isRedirect) return;
    this.#latest = undefined;
    if (kind !== 'data' && !(kind === 'code' && cause === 'step')) return;
    const label = labelOfRequest(request);
    const sender = this.#host.frame(frameId);
    const series = this.#seriesOf(frameId, label, sender);
    if (this.#requests.get(series.latestId)?.hasResponse !== false) {
      series.rounds++;
      series.roundsInStep++;
    }
    const role = roleOf(request, cause, series);
    if (role === 'background') series.isBackground = true;
    if (role === 'poll') series.isPoll = true;
    if (role === 'poll' || (role === 'awaited' && series.roundsInStep > 2))
      series.nextBy = now + 2 * (now - series.latestAt) + TIMER_SLACK_MS;
    Object.assign(series, { latestId: requestId, latestAt: now });
    if (kind === 'data' && role !== 'possible') this.#host.excludeRequest(requestId);
    if (role === 'background' || role === 'poll') return;
    this.#latest = {
      label,
      url,
      sender,
      sentAt: now,
      hasResponse: false,
      isUncertain: role === 'possible',
      isAwaited: role === 'awaited',
      isOwnWrite: isWrite(request) && isForOwnSite(request, sender),
      isOwnSite: isForOwnSite(request, sender),
      body: kind === 'code' ? 'read' : undefined,
    };
    evictOldest(this.#requests.set(requestId, this.#latest), MAX_TRACKED);
  }

  noteResponse(requestId: string, now = performance.now()): void {
    const request = this.#requests.get(requestId);
    if (!request) return;
    if (this.#holdsAnswer(request, now)) this.#respondedAt = now;
    request.hasResponse = true;
  }

  /** A request has got all of its response, or has failed. */
  noteEnd(requestId: string, now = performance.now()): void {
    this.noteResponse(requestId, now);
    this.#requests.delete(requestId);
  }

  /** The page can forge the task tracker's messages. That can only lengthen or shorten a wait, within its bound. */
  noteMessage(frame: DriverFrame, message: TaskTrackerMessage, now = performance.now()): void {
    const ofFrame = (): PendingRequest[] => [...this.#requests.values()].filter(({ sender }) => sender === frame);
    switch (message.type) {
      case 'followed': {
        const request = this.#latest;
        this.#latest = undefined;
        if (request?.sender !== frame) break;
        request.trackerId = message.id;
        request.ignored = message.isKeptAlive || !request.isOwnSite ? 'beacon' : 'request';
        if (message.readsBody) request.body = 'read';
        break;
      }
      case 'used':
        for (const request of ofFrame()) if (request.trackerId === message.id) request.ignored = undefined;
        break;
      case 'body':
        for (const request of ofFrame())
          if (isSameUrl(request.url, message.url)) request.body = message.isStream ? 'stream' : 'read';
        break;
      case 'timer': {
        const dueAt = now + Math.min(Number(message.delayMs) || 0, MAX_TARGET_WAIT_MS);
        evictOldest(
          this.#timers.set(`${frame.frameId} ${Number(message.id)}`, { frame, dueAt, isAwaited: message.isAwaited }),
          MAX_TRACKED,
        );
        break;
      }
      case 'timer-end':
        this.#timers.delete(`${frame.frameId} ${Number(message.id)}`);
        break;
      case 'unfollowed':
        if (message.isSocket) this.#socketUser = frame;
    }
  }

  #seriesOf(frameId: string, label: string, sender: DriverFrame | undefined): RequestSeries {
    const key = `${frameId} ${label}`;
    const known = this.#series.get(key);
    if (known && known.sender === sender) return known;
    const series = { label, sender, rounds: 0, roundsInStep: 0, latestId: '', latestAt: 0 };
    evictOldest(this.#series.set(key, series), MAX_TRACKED);
    return series;
  }

  #holdsAnswer({ isAwaited, hasResponse, body, ignored, isOwnWrite, sentAt }: PendingRequest, now: number): boolean {
    if (!isAwaited) return false;
    if (hasResponse) return body === 'read' && !ignored;
    if (!ignored || (this.#isSavedTool && isOwnWrite)) return true;
    return ignored === 'request' && now - sentAt < IGNORED_REQUEST_MS;
  }

  /** The browser reports no end for a request whose document has gone. */
  #liveRequests(): PendingRequest[] {
    return [...this.#requests.values()].filter(({ sender }) => this.#isCurrent(sender));
  }

  #liveTimers(now: number): PendingTimer[] {
    return [...this.#timers.values()].filter(
      ({ frame, dueAt }) => now < dueAt + TIMER_SLACK_MS && this.#isCurrent(frame),
    );
  }

  #isCurrent(frame: DriverFrame | undefined): boolean {
    return frame !== undefined && this.#host.frame(frame.frameId) === frame;
  }
}

function roleOf({ history }: NetworkRequest, cause: RequestCause, series: RequestSeries): RequestRole {
  const { rounds, roundsInStep, isBackground, isPoll } = series;
  if (cause === 'step') return 'awaited';
  if (history === 'polled' || isBackground) return 'background';
  if (isPoll) return 'poll';
  if (cause === 'page') return history || rounds > 1 ? 'background' : 'possible';
  if (cause === 'load') return rounds > MAX_LOADING_ROUNDS ? 'background' : 'possible';
  if (cause === 'unknown') return 'possible';
  if (roundsInStep > 1) return 'poll';
  return cause === 'loop' ? 'awaited' : 'possible';
}

/** The extension cuts the address of a request to another site down to its origin and an ellipsis. */
function isSameUrl(requested: string, read: unknown): boolean {
  if (typeof read !== 'string') return false;
  return (
    requested.slice(0, MAX_NOTE_LENGTH) === read ||
    (requested.endsWith('/…') && read.startsWith(requested.slice(0, -1)))
  );
}
