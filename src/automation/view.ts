import { PagewireError } from '../core/errors.js';
import { frameAddress, MAX_FRAME_BUSY_MS, MAX_PAGE_BUSY_MS } from '../core/page.js';
import type { Progress } from '../core/progress.js';
import { MAX_READING_SIZE, markGap } from '../core/reading.js';
import { CdpError } from '../drivers/cdp/connection.js';
import type { CdpFrame } from '../drivers/cdp/frame.js';
import { type Found, FRAME_MARK, type Inside } from '../protocol/access.js';
import { ignore } from '../util/ignore.js';
import { withTimeout } from '../util/timeout.js';
import { runUnlessAborted, sleep } from '../util/waiting.js';
import type { TabParts } from './tab-parts.js';
import { World } from './world.js';

/** A document that is leaving draws nothing more. */
const LONGEST_FRAME_MS = 500;
/** Pages take away what has faded out a moment after it has. */
const AFTER_ANIMATION_MS = 50;
/** A page may redirect a few times while it is read. */
const MOST_DOCUMENTS = 5;

/** A tab's documents as one, as far as one call may see them. */
export class View {
  readonly tab: TabParts;
  readonly progress: Progress;

  constructor(tab: TabParts, progress: Progress) {
    this.tab = tab;
    this.progress = progress;
  }

  get allowedBy(): string {
    return this.progress.permissions.allowedBy ?? '--allow-site';
  }

  allows({ facts }: CdpFrame): boolean {
    return this.progress.permissions.allowsUrl?.(frameAddress(facts)) ?? true;
  }

  /** A frame in one that is not allowed is out of reach too. */
  reaches(frame: CdpFrame | undefined): boolean {
    if (!frame || !this.allows(frame)) return false;
    return !frame.parentId || this.reaches(this.tab.frames.get(frame.parentId));
  }

  /** Waits for the page, but not past the call's end, nor for one that is stuck. A dialog's time is the person's, and a navigation has its own timeout. */
  async answerTo<Value>(work: () => Promise<Value>): Promise<Value> {
    const { signal } = this.progress;
    const answer = runUnlessAborted(signal, work).then((value) => ({ value }));
    const { id, navigations, isBlocked } = this.tab;
    for (let mayWait = true; mayWait; ) {
      const wasNavigating = navigations.isTimingNavigation;
      const answered = await withTimeout(MAX_PAGE_BUSY_MS, answer);
      signal.throwIfAborted();
      if (answered) return answered.value as Value;
      mayWait = isBlocked() || wasNavigating || navigations.isTimingNavigation;
    }
    const state = this.#waitOf(id) ?? 'is busy, frozen or still loading';
    const cause = `The page gave no answer in ${MAX_PAGE_BUSY_MS / 1000} s: it ${state}`;
    throw new PagewireError('unavailable', `${cause}. Try again, or close it.`);
  }

  /** Nothing, unless the frame waits for a server. The person may have sent it to a site that is not allowed. */
  #waitOf(frameId: string): string | undefined {
    const origin = this.tab.navigations.serverAwaitedBy(frameId);
    if (origin === undefined) return undefined;
    const mayBeNamed = origin && this.progress.permissions.allowsUrl?.(`${origin}/`) !== false;
    return `waits for an answer from ${mayBeNamed ? `the server at ${origin}` : 'a server'}`;
  }

  ask<Method extends keyof Inside>(
    world: World,
    method: Method,
    ...given: Parameters<Inside[Method]>
  ): Promise<Awaited<ReturnType<Inside[Method]>>> {
    return this.answerTo(() => world.call(method, ...given));
  }

  topFrame(): CdpFrame {
    const { id, frames, isBorrowed } = this.tab;
    const { isFramed } = this.progress.permissions;
    const frame = isFramed ? frames.all().find(({ parentId }) => parentId === id) : frames.get(id);
    if (!frame && isBorrowed && !isFramed)
      throw new PagewireError('unavailable', 'The extension has lost the tab, or taken it back. List the pages.');
    if (!frame)
      throw new PagewireError('unavailable', 'The tab has crashed or closed. Reload it, or open the page again.');
    if (this.allows(frame)) return frame;
    throw new PagewireError('denied', `The tab has left the sites that the user allowed with ${this.allowedBy}.`);
  }

  top(): Promise<World> {
    return this.answerTo(() => World.of(this.topFrame()));
  }

  async frameIn(world: World, id: number): Promise<CdpFrame | undefined> {
    return this.tab.frames.get((await world.nodeOf(id)).frameId ?? '');
  }

  /** Lets the page draw what it has been told. */
  async nextFrame(world?: World): Promise<void> {
    const drawn = Promise.resolve(world ?? this.top()).then((each) => each.call('nextFrame'));
    await withTimeout(LONGEST_FRAME_MS, drawn).catch(ignore());
  }

  /** Does something that changes nothing, and again in the next document if this one goes meanwhile. */
  async inTop<Result>(look: (world: World) => Promise<Result>): Promise<Result> {
    for (let count = 1; ; count++) {
      const frame = this.topFrame();
      try {
        const result = await this.answerTo(() => World.of(frame).then(look));
        if (frame === this.topFrame()) return result;
      } catch (error) {
        if (!(error instanceof CdpError)) throw error;
        if (count >= MOST_DOCUMENTS) throw new PagewireError('unavailable', `${error.message}. Try again.`);
        await sleep(AFTER_ANIMATION_MS);
      }
      await this.tab.loading.waitForLoad(frame.frameId, this.progress.signal);
    }
  }

  read(): Promise<string> {
    return this.inTop((world) => this.#read(world));
  }

  /** Asks each document that is shown and allowed. One that does not answer is passed over. */
  search<Result>(ask: (world: World) => Promise<Found<Result>>): Promise<{ world: World; result: Result }[]> {
    const within = async (world: World): Promise<{ world: World; result: Result }[]> => {
      const { result, frames } = await ask(world);
      const inFrames = frames.map(async (id) => {
        const frame = await this.frameIn(world, id);
        return frame && this.allows(frame) ? World.of(frame).then(within) : [];
      });
      const found = await Promise.all(inFrames.map((each) => withTimeout(MAX_FRAME_BUSY_MS, each).catch(ignore())));
      return [{ world, result }, ...found.flatMap((each) => each ?? [])];
    };
    return this.inTop(within);
  }

  async #read(world: World): Promise<string> {
    const [ms] = await Promise.all([world.call('animationMs'), world.findListeners()]);
    if (ms) await sleep(ms + AFTER_ANIMATION_MS);
    const parts = world.withReferences(await world.call('read')).split(new RegExp(`${FRAME_MARK}(\\d+)`));
    const texts = await Promise.all(
      parts.map((part, index) => (index % 2 ? this.#readFrame(world, Number(part)) : part)),
    );
    let room = MAX_READING_SIZE;
    const withinLimit = (text: string): string => {
      room -= text.length;
      return room < 0 ? markGap('A frame is left out: the page is too long.') : text;
    };
    return texts.map((text, index) => (index % 2 ? withinLimit(text) : text)).join('');
  }

  async #readFrame(parent: World, id: number): Promise<string> {
    const { frameId = '' } = (await parent.nodeOf(id).catch(ignore())) ?? {};
    const frame = this.tab.frames.get(frameId);
    if (!frame) return markGap(`A frame that ${this.#waitOf(frameId) ?? 'is empty, or has not loaded yet'}.`);
    const { origin } = frame.facts;
    if (!this.allows(frame)) return markGap(`A frame from ${origin}, which ${this.allowedBy} leaves out.`);
    const reading = World.of(frame).then((world) => this.#read(world));
    const text = await withTimeout(MAX_FRAME_BUSY_MS, reading).catch(ignore());
    const wait = this.#waitOf(frameId);
    if (!text && wait) return markGap(`A frame that ${wait}.`);
    if (text === undefined) return markGap(`A frame from ${origin}, which is busy or still loading.`);
    return !text || origin === parent.frame.facts.origin
      ? text
      : `(A frame from ${origin}:)\n${text}\n(End of the frame.)`;
  }
}
