import { PagewireError } from '../core/errors.js';
import { type DocumentSearchResult, FRAME_MARK, type InjectedScript } from '../core/injected-script.js';
import { frameAddress, MAX_FRAME_BUSY_MS, MAX_PAGE_BUSY_MS } from '../core/page.js';
import type { Progress } from '../core/progress.js';
import { MAX_SNAPSHOT_SIZE, markGap } from '../core/snapshot.js';
import { allowsSite, siteRulesName } from '../core/url-policy.js';
import { CdpError } from '../drivers/cdp/connection.js';
import type { CdpFrame } from '../drivers/cdp/frame.js';
import { IsolatedWorld } from '../drivers/cdp/page-driver/isolated-world.js';
import type { CdpTabHandle } from '../drivers/cdp/tab-handle.js';
import { ignore } from '../util/ignore.js';
import { withTimeout } from '../util/timeout.js';
import { runUnlessAborted, sleep } from '../util/waiting.js';

/** A document that is leaving draws nothing more. */
const LONGEST_FRAME_MS = 500;
/** Pages take away what has faded out a moment after it has. */
const AFTER_ANIMATION_MS = 50;
/** A page may redirect a few times while it is read. */
const MOST_DOCUMENTS = 5;

/** A tab's documents as one, as far as one call may see them. */
export class AutomationContext {
  readonly tab: CdpTabHandle;
  readonly progress: Progress;

  constructor(tab: CdpTabHandle, progress: Progress) {
    this.tab = tab;
    this.progress = progress;
  }

  get allowedBy(): string {
    return siteRulesName(this.progress.permissions.urls);
  }

  allowsFrame({ facts }: CdpFrame): boolean {
    return allowsSite(this.progress.permissions.urls, frameAddress(facts));
  }

  /** A frame in one that is not allowed is out of reach too. */
  canReach(frame: CdpFrame | undefined): boolean {
    if (!frame || !this.allowsFrame(frame)) return false;
    return !frame.parentId || this.canReach(this.tab.frames.get(frame.parentId));
  }

  /** Waits for the page, but not past the call's end, nor for one that is stuck. A dialog's time is the person's, and a navigation has its own timeout. */
  async waitForAnswer<Value>(work: () => Promise<Value>): Promise<Value> {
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
    const mayBeNamed = origin && allowsSite(this.progress.permissions.urls, `${origin}/`);
    return `waits for an answer from ${mayBeNamed ? `the server at ${origin}` : 'a server'}`;
  }

  call<Method extends keyof InjectedScript>(
    world: IsolatedWorld,
    method: Method,
    ...given: Parameters<InjectedScript[Method]>
  ): Promise<Awaited<ReturnType<InjectedScript[Method]>>> {
    return this.waitForAnswer(() => world.call(method, ...given));
  }

  mainFrame(): CdpFrame {
    const { id, frames, isBorrowed } = this.tab;
    const { isFramed } = this.progress.permissions;
    const frame = isFramed ? frames.all().find(({ parentId }) => parentId === id) : frames.get(id);
    if (!frame && isBorrowed && !isFramed)
      throw new PagewireError('unavailable', 'The extension has lost the tab, or taken it back. List the pages.');
    if (!frame)
      throw new PagewireError('unavailable', 'The tab has crashed or closed. Reload it, or open the page again.');
    if (this.allowsFrame(frame)) return frame;
    throw new PagewireError('denied', `The tab has left the sites that the user allowed with ${this.allowedBy}.`);
  }

  top(): Promise<IsolatedWorld> {
    return this.waitForAnswer(() => IsolatedWorld.of(this.mainFrame()));
  }

  async frameIn(world: IsolatedWorld, id: number): Promise<CdpFrame | undefined> {
    return this.tab.frames.get((await world.nodeOf(id)).frameId ?? '');
  }

  /** Lets the page draw what it has been told. */
  async nextFrame(world?: IsolatedWorld): Promise<void> {
    const drawn = Promise.resolve(world ?? this.top()).then((each) => each.call('nextAnimationFrame'));
    await withTimeout(LONGEST_FRAME_MS, drawn).catch(ignore());
  }

  /** Does something that changes nothing, and again in the next document if this one goes meanwhile. */
  async inMainFrame<Result>(look: (world: IsolatedWorld) => Promise<Result>): Promise<Result> {
    for (let count = 1; ; count++) {
      const frame = this.mainFrame();
      try {
        const result = await this.waitForAnswer(() => IsolatedWorld.of(frame).then(look));
        if (frame === this.mainFrame()) return result;
      } catch (error) {
        if (!(error instanceof CdpError)) throw error;
        if (count >= MOST_DOCUMENTS) throw new PagewireError('unavailable', `${error.message}. Try again.`);
        await sleep(AFTER_ANIMATION_MS);
      }
      await this.tab.loading.waitForLoad(frame.frameId, this.progress.signal);
    }
  }

  read(): Promise<string> {
    return this.inMainFrame((world) => this.#read(world));
  }

  /** Asks each document that is shown and allowed. One that does not answer is passed over. */
  searchFrames<Result>(
    ask: (world: IsolatedWorld) => Promise<DocumentSearchResult<Result>>,
  ): Promise<{ world: IsolatedWorld; result: Result }[]> {
    const within = async (world: IsolatedWorld): Promise<{ world: IsolatedWorld; result: Result }[]> => {
      const { result, frames } = await ask(world);
      const inFrames = frames.map(async (id) => {
        const frame = await this.frameIn(world, id);
        return frame && this.allowsFrame(frame) ? IsolatedWorld.of(frame).then(within) : [];
      });
      const found = await Promise.all(inFrames.map((each) => withTimeout(MAX_FRAME_BUSY_MS, each).catch(ignore())));
      return [{ world, result }, ...found.flatMap((each) => each ?? [])];
    };
    return this.inMainFrame(within);
  }

  async #read(world: IsolatedWorld): Promise<string> {
    const [ms] = await Promise.all([world.call('remainingAnimationMs'), world.findListeners()]);
    if (ms) await sleep(ms + AFTER_ANIMATION_MS);
    const parts = world.withReferences(await world.call('snapshot')).split(new RegExp(`${FRAME_MARK}(\\d+)`));
    const texts = await Promise.all(
      parts.map((part, index) => (index % 2 ? this.#readFrame(world, Number(part)) : part)),
    );
    let room = MAX_SNAPSHOT_SIZE;
    const withinLimit = (text: string): string => {
      room -= text.length;
      return room < 0 ? markGap('A frame is left out: the page is too long.') : text;
    };
    return texts.map((text, index) => (index % 2 ? withinLimit(text) : text)).join('');
  }

  async #readFrame(parent: IsolatedWorld, id: number): Promise<string> {
    const { frameId = '' } = (await parent.nodeOf(id).catch(ignore())) ?? {};
    const frame = this.tab.frames.get(frameId);
    if (!frame) return markGap(`A frame that ${this.#waitOf(frameId) ?? 'is empty, or has not loaded yet'}.`);
    const { origin } = frame.facts;
    if (!this.allowsFrame(frame)) return markGap(`A frame from ${origin}, which ${this.allowedBy} leaves out.`);
    const reading = IsolatedWorld.of(frame).then((world) => this.#read(world));
    const text = await withTimeout(MAX_FRAME_BUSY_MS, reading).catch(ignore());
    const wait = this.#waitOf(frameId);
    if (!text && wait) return markGap(`A frame that ${wait}.`);
    if (text === undefined) return markGap(`A frame from ${origin}, which is busy or still loading.`);
    return !text || origin === parent.frame.facts.origin
      ? text
      : `(A frame from ${origin}:)\n${text}\n(End of the frame.)`;
  }
}
