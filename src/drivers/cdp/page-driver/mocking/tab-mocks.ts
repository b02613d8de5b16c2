import type { ActiveMock, Mock, MockPermission } from '../../../../core/mocks.js';
import { MAX_FRAME_BUSY_MS } from '../../../../core/page.js';
import { ignore } from '../../../../util/ignore.js';
import { createListeners } from '../../../../util/listeners.js';
import { withTimeout } from '../../../../util/timeout.js';
import { waitForValue } from '../../../../util/waiting.js';
import type { CdpSession } from '../../connection.js';
import { recordMockEffect } from '../../mocked-requests.js';
import { type PausedRequest, RequestInterceptor, type RouteHandler, type Verdict } from '../../request-interceptor.js';
import type { CdpTabHandle } from '../../tab-handle.js';
import type { TabSession } from '../../tab-sessions.js';
import { allowLoopbackRequests } from './loopback-permission.js';
import { RequestSenders } from './request-senders.js';
import { mockResponse, preflightMethod, preflightResponse } from './responses.js';
import { onServiceWorker } from './service-worker.js';

/** The parts of a tab's handle that outlast a call. */
type Tab = Pick<CdpTabHandle, 'id' | 'session' | 'sessions' | 'frames' | 'connection' | 'browser' | 'report'>;

const SERVICE_WORKER_NOTE =
  'This site has a service worker, which the tab bypasses for all requests while it has mocks. What that would answer, such as an offline copy or an API made with MSW, is asked of the server, and a page that waits for it may not start. To get it back, take all mocks off and reload.';

/** Applies mocks to the requests of one tab, in all of its frames and workers. */
export class TabMocks {
  readonly #tab: Tab;
  readonly #senders: RequestSenders;
  readonly #changes = createListeners();
  #active: readonly ActiveMock[] = [];
  #permission: MockPermission | undefined;

  constructor({ id, session, sessions, frames, connection, browser, report }: CdpTabHandle) {
    this.#tab = { id, session, sessions, frames, connection, browser, report };
    this.#senders = new RequestSenders(this.#tab);
    sessions.onAdded((added) => {
      if (this.#active.length) this.#configure(added).catch(ignore());
      this.#watchDocuments(added);
    });
    for (const each of sessions.all()) this.#watchDocuments(each);
    // A leased tab outlives its session.
    session.onEnd(() => {
      if (!browser && this.#active.length)
        report("The extension's debugger left this tab, which ended its mocks. Set them again.");
      // This ends the delays of the requests that went with the session.
      this.#active = [];
      this.#changes.emit();
    });
  }

  get active(): readonly ActiveMock[] {
    return this.#active;
  }

  /** If the browser refuses, the tab keeps the mocks that it had. */
  async set(mocks: readonly ActiveMock[], permission: MockPermission): Promise<void> {
    const before = this.#active;
    this.#permission = permission;
    try {
      await this.#apply(mocks);
    } catch (error) {
      await this.#apply(before).catch(ignore());
      throw error;
    }
    if (before.length || !mocks.length) return;
    const documents = this.#tab.sessions.all().filter(({ kind }) => kind !== 'worker');
    await withTimeout(MAX_FRAME_BUSY_MS, Promise.all(documents.map(({ session }) => this.#noteServiceWorker(session))));
  }

  #watchDocuments({ session, targetId }: TabSession): void {
    session.on('Page.frameNavigated', ({ frame }) => {
      if (frame.id === targetId && this.#active.length) void this.#noteServiceWorker(session);
    });
  }

  #noteServiceWorker(session: CdpSession): Promise<void> {
    return onServiceWorker(session, () => this.#active.length && this.#report(SERVICE_WORKER_NOTE));
  }

  async #apply(mocks: readonly ActiveMock[]): Promise<void> {
    this.#active = mocks;
    this.#changes.emit();
    // A busy frame or worker gets the settings before its next task, and one that has just gone needs none.
    const configuring = this.#tab.sessions
      .all()
      .map((each) => (each.kind === 'page' ? this.#configure(each) : this.#configure(each).catch(ignore())));
    await withTimeout(MAX_FRAME_BUSY_MS, Promise.all(configuring));
  }

  async #configure({ session, kind }: TabSession): Promise<unknown> {
    const isOn = this.#active.length > 0;
    // A request that the memory cache or a service worker answers is never paused.
    const replies: Promise<unknown>[] = [
      session.send('Network.setCacheDisabled', { cacheDisabled: isOn }),
      session.send('Network.setBypassServiceWorker', { bypass: isOn }),
    ];
    // A worker has no `Fetch` domain. Its requests are paused in the session of its document.
    if (kind !== 'worker') {
      const interceptor = RequestInterceptor.of(session);
      const urlPatterns = this.#active.map(({ mock }) => `${mock.url}*`);
      if (isOn) replies.push(interceptor.add(this.#onRequest, { urlPatterns }));
      else interceptor.remove(this.#onRequest);
    }
    return Promise.all(replies);
  }

  readonly #onRequest: RouteHandler = async (paused) => {
    const { request, responseStatusCode, responseErrorReason } = paused;
    if (responseStatusCode || responseErrorReason) return undefined;
    const announcedMethod = preflightMethod(paused);
    const method = (announcedMethod ?? request.method).toUpperCase();
    const active = this.#active.findLast(
      ({ mock }) => (mock.method ?? method) === method && mock.matchesUrl(request.url),
    );
    if (!active) return undefined;

    const documents = await this.#senders.documentsOf(paused);
    if (!documents || !this.#permission?.allows(documents)) {
      if (!announcedMethod) this.#noteRefusal(active);
      return undefined;
    }
    return announcedMethod ? this.#answerPreflight(paused, active.mock) : this.#applyMock(paused, active);
  };

  /** A page may poll a mocked address. */
  #report(note: string): void {
    this.#tab.report(note, { replacesEarlier: true });
  }

  #noteRefusal(active: ActiveMock): void {
    active.refused++;
    if (this.#permission) this.#report(this.#permission.refusalNote(active.mock));
  }

  /** A request that is only delayed goes to the server, so the server's own rules on origins hold for it. */
  #answerPreflight(paused: PausedRequest, { effect }: Mock): Verdict | undefined {
    if (effect.kind === 'delayed') return undefined;
    if (paused.networkId) recordMockEffect(this.#tab.sessions, paused.networkId, 'answered');
    return preflightResponse(paused);
  }

  async #applyMock(paused: PausedRequest, active: ActiveMock): Promise<Verdict | undefined> {
    const { effect, delayMs, note } = active.mock;
    active.matched++;
    if (paused.networkId) recordMockEffect(this.#tab.sessions, paused.networkId, effect.kind);
    this.#report(note);
    if (delayMs) {
      await waitForValue(this.#changes.add, () => !this.#active.includes(active), delayMs);
      // The answer that shows the response may be a later one than that which sent the request.
      if (this.#active.includes(active)) this.#report(note);
    }
    if (effect.kind !== 'answered') return effect.kind === 'failed' ? 'fail' : undefined;
    if (paused.resourceType === 'Document') await allowLoopbackRequests(this.#tab, paused.request.url);
    return mockResponse(paused, effect);
  }
}
