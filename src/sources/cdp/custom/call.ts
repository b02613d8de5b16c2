import type { Reach } from '../../../core/access.js';
import { unlessAborted } from '../../../core/waiting.js';
import type { Lender, TabParts } from '../access/tab-parts.js';
import type { Session } from '../cdp.js';
import { refusalOf } from './bounds.js';
import { Clock } from './clock.js';
import { Events } from './events.js';
import { Link } from './link.js';
import { Seat } from './seat.js';

/** The browser's half of a helper. */
export type Helper = (call: ToolCall, ...args: unknown[]) => unknown;

/** One call of a custom tool: the tabs that it works in, and the sessions that it has. Each is made when it is first needed. */
export class ToolCall {
  /** Its signal also aborts when the call has ended well. */
  readonly reach: Reach;
  readonly clock: Clock;
  readonly events: Events;
  readonly home: Seat;
  /** Where the tool wanted each, and where it is. */
  readonly screenshots: { asked: string; saved: string }[] = [];
  /** The tab that helpers work in. */
  currentId: string;
  readonly #life = new AbortController();
  readonly #seats = new Map<string, Promise<Seat>>();
  readonly #taken: Seat[] = [];
  readonly #loans: Promise<unknown>[] = [];
  readonly #links = new Map<string, Promise<Link>>();
  readonly #stopFollowing: () => void;
  #browser: Promise<{ session: Session; sessionId: string }> | undefined;
  #turn: Promise<unknown> = Promise.resolve();

  constructor(tab: TabParts, reach: Reach) {
    const end = (): void => this.#life.abort(new Error('The call has ended.'));
    if (reach.signal.aborted) end();
    reach.signal.addEventListener('abort', end);
    this.#stopFollowing = () => {
      reach.signal.removeEventListener('abort', end);
      end();
    };
    this.reach = { ...reach, acts: true, signal: this.#life.signal };
    this.clock = new Clock(this.reach, () => this.#taken.some((seat) => seat.tab.isBlocked()));
    this.events = new Events(this.clock);
    this.home = this.#take(tab);
    this.#seats.set(tab.id, Promise.resolve(this.home));
    this.currentId = tab.id;
  }

  /** Of the tab that is, or holds, this target. */
  async seat(targetId = this.currentId): Promise<Seat> {
    const lender = this.home.tab.surroundings.tabOf(targetId);
    if (!lender) throw new Error('No target with given id found: it has closed, or is no tab or frame.');
    const seat = await remember(this.#seats, lender.id, () => this.#borrow(lender));
    await this.clock.reply('Fetch.enable', () => seat.ready);
    return seat;
  }

  link(targetId = this.currentId): Promise<Link> {
    return remember(this.#links, targetId, () => this.#attach(targetId));
  }

  /** The call's own session of the browser. Its links hang from it, and go with it. */
  async browser(): Promise<Session> {
    const { connection } = this.home.tab;
    this.reach.signal.throwIfAborted();
    this.#browser ??= connection.root.send('Target.attachToBrowserTarget').then(({ sessionId }) => {
      const session = connection.adopt(sessionId, connection.root);
      session.events.add((event) => {
        const { targetInfo } = event.params as { targetInfo?: { url: string } };
        if (!targetInfo || !refusalOf(this.reach, targetInfo.url)) this.events.add({ ...event, time: Date.now() });
      });
      return { session, sessionId };
    });
    const opening = this.#browser;
    return (await this.clock.reply('Target.attachToBrowserTarget', () => opening)).session;
  }

  /** There is one mouse and one keyboard, also for a tool that does not wait. */
  inTurn<Value>(work: () => Promise<Value>): Promise<Value> {
    const turn = this.#turn.then(() => {
      this.reach.signal.throwIfAborted();
      return work();
    });
    this.#turn = turn.catch(() => {});
    return turn;
  }

  async end(): Promise<void> {
    this.#stopFollowing();
    const ending = this.home.end();
    const { root } = this.home.tab.connection;
    // Borrowed tabs have heard of the end by then, and know which scripts were still running.
    setImmediate(
      () =>
        void this.#browser?.then(
          ({ sessionId }) => root.tell('Target.detachFromTarget', { sessionId }),
          () => {},
        ),
    );
    await Promise.all([ending, ...this.#loans]);
  }

  #take(tab: TabParts): Seat {
    const seat = new Seat(tab, this.reach);
    seat.ready.catch(() => {});
    this.#taken.push(seat);
    return seat;
  }

  async #borrow(lender: Lender): Promise<Seat> {
    const { signal } = this.reach;
    const { root } = this.home.tab.connection;
    const { targetInfo } = await this.clock.reply('Target.getTargetInfo', () =>
      root.send('Target.getTargetInfo', { targetId: lender.id }),
    );
    const refusal = refusalOf(this.reach, targetInfo.url);
    if (refusal) throw refusal;
    const lent = new Promise<Seat>((resolve, reject) => {
      const loan = lender.lendOut(this.reach, async (tab) => {
        signal.throwIfAborted();
        const seat = this.#take(tab);
        // A tab that is not ready in time is not waited for at the end either.
        this.#loans.push(settled);
        resolve(seat);
        await unlessAborted(signal, () => new Promise(() => {}));
        await seat.end();
        this.home.tab.errand.notes.push(...tab.errand.notes.splice(0));
        return { status: 'completed' };
      });
      const settled: Promise<unknown> = loan.catch(reject);
    });
    return this.clock.reply('Target.attachToTarget', () => lent);
  }

  async #attach(targetId: string): Promise<Link> {
    const [seat, browser] = await Promise.all([this.seat(targetId), this.browser()]);
    seat.assertInBounds(targetId);
    const { sessionId } = await this.clock.reply('Target.attachToTarget', () =>
      browser.send('Target.attachToTarget', { targetId, flatten: true }),
    );
    const session = seat.tab.connection.adopt(sessionId, browser);
    // Commands that wait for the next document, and scripts that were to run in it, go with their session.
    const stopListening = seat.escapes.add(() => void browser.tell('Target.detachFromTarget', { sessionId }));
    session.onEnd(() => {
      stopListening();
      this.#links.delete(targetId);
    });
    const link = new Link(targetId, session, seat, this.clock, this.events);
    await link.enable();
    return link;
  }
}

/** A failure is not remembered. */
function remember<Value>(known: Map<string, Promise<Value>>, key: string, make: () => Promise<Value>): Promise<Value> {
  const value = known.get(key) ?? make();
  known.set(key, value);
  value.catch(() => known.get(key) === value && known.delete(key));
  return value;
}
