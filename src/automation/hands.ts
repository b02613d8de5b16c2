import type { Protocol } from 'devtools-protocol';
import { type Step, StepFailure, StepNotRun, type StepReport } from '../core/access.js';
import { withNotes } from '../core/outcome.js';
import type { CdpSession } from '../drivers/cdp/connection.js';
import type { CdpFrame } from '../drivers/cdp/frame.js';
import type { Obstacle } from '../protocol/access.js';
import { ignore } from '../util/ignore.js';
import { withTimeout } from '../util/timeout.js';
import { formAwaitsPerson } from './obstacles.js';
import { type Clicks, click, moveOnto } from './pointer.js';
import { type Target, type Wish, whenReady } from './targets.js';
import type { View } from './view.js';
import type { World } from './world.js';

export type Chooser = Protocol.Page.FileChooserOpenedEvent & { session: CdpSession };
export type Move = (hands: Hands, step: Step, next?: Step) => Promise<StepReport | undefined>;
/** May throw, in order to keep a step from giving that document any input. */
type BeforeInput = (frame: CdpFrame) => Promise<void>;

/** A document that is leaving answers nothing more. */
const LAST_WORD_MS = 200;

/** What the steps of one call share: the documents that they have touched, and what those were kept from doing. */
export class Hands {
  readonly view: View;
  /** The file chooser that the running step has opened. None is ever shown. */
  chooser: Chooser | undefined;
  readonly #guarded = new Set<World>();
  readonly #intercepted = new Map<CdpSession, () => void>();
  readonly #beforeInput: BeforeInput | undefined;

  constructor(view: View, beforeInput?: BeforeInput) {
    this.view = view;
    this.#beforeInput = beforeInput;
  }

  /** As `whenReady`, for a step that is about to use its target. */
  take<Result>(
    wish: Wish,
    attempt: (target: Target, round: number) => Promise<Result | Obstacle>,
  ): Promise<{ target: Target; result: Result }> {
    return whenReady(this.view, wish, async (target, round) => {
      await this.enter(target.world);
      return attempt(target, round);
    });
  }

  async click(wish: Wish, clicks?: Clicks): Promise<Target> {
    const use = clicks ? 'middle' : 'click';
    const { target, result } = await this.take(wish, (each, round) => moveOnto(this.view, each, use, round));
    // Moving the mouse takes a few frames, in which a route can change and keep the element.
    await this.#beforeInput?.(target.world.frame);
    await click(this.view, target, result, clicks);
    return target;
  }

  /** Resolves once the page has taken the step in, and has arrived where that sent it. */
  async do(move: Move, step: Step, next?: Step): Promise<StepReport> {
    const { tab, progress } = this.view;
    const { errand } = tab;
    this.chooser = undefined;
    await this.#awaitNavigation();
    const report = (await move(this, step, next)) ?? {};
    // Frameworks take typing in at once.
    if (!errand.navigatingFrameId && !(next && step.do === 'fill')) await this.view.nextFrame();
    const { navigatingFrameId } = errand;
    if (navigatingFrameId) await tab.loading.waitForLoad(navigatingFrameId, progress.signal);
    errand.navigatingFrameId = undefined;
    tab.navigations.throwIfTimedOut();
    const held = await this.#heldForm();
    if (held !== undefined) throw new StepFailure(formAwaitsPerson(held));
    if (navigatingFrameId === tab.id) return { ...report, isPlain: await this.#isPlain() };
    if (!this.chooser || step.do === 'upload') return report;
    return withNotes(report, [
      'That opens a file chooser. To give it a file, use an upload step with the same target.',
    ]);
  }

  async end(): Promise<void> {
    const held = await this.#heldForm();
    if (held !== undefined) this.view.tab.errand.progress.notes.push(formAwaitsPerson(held));
    for (const world of this.#guarded) void world.call('endGuard').catch(ignore());
    for (const [session, stopListening] of this.#intercepted) {
      stopListening();
      void session.sendMayFail('Page.setInterceptFileChooserDialog', { enabled: false });
    }
  }

  /** Readies a document for input. */
  async enter(world: World): Promise<void> {
    const { view } = this;
    const { frame, session } = world;
    await this.#beforeInput?.(frame);
    Object.assign(view.tab.errand, { frame, origin: frame.facts.origin });
    this.#guarded.add(world);
    if (!this.#intercepted.has(session)) {
      const onChooser = (event: Protocol.Page.FileChooserOpenedEvent): void => {
        this.chooser = { ...event, session };
      };
      this.#intercepted.set(session, session.on('Page.fileChooserOpened', onChooser));
      void session.sendMayFail('Page.setInterceptFileChooserDialog', { enabled: true });
    }
    await view.ask(world, 'guard', Boolean(view.progress.permissions.maySubmitForm));
  }

  /** A step that was meant for the page to come must not run in the one that has stayed. */
  async #awaitNavigation(): Promise<void> {
    const { navigations } = this.view.tab;
    while (navigations.isTimingNavigation) await this.view.answerTo(() => navigations.waitForTimedNavigation());
    const timeout = navigations.takeTimeout();
    if (timeout) throw new StepNotRun(`The page that the tab had set out for did not come. ${timeout.message}`);
  }

  #isPlain(): Promise<boolean | undefined> {
    const isPlain = this.view.top().then((world) => world.call('isPlain'));
    return withTimeout(LAST_WORD_MS, isPlain).catch(ignore());
  }

  async #heldForm(): Promise<string | undefined> {
    const shown = [...this.#guarded].filter(({ frame }) => this.view.tab.frames.get(frame.frameId) === frame);
    const names = shown.map((world) => withTimeout(LAST_WORD_MS, world.call('heldForm')).catch(ignore()));
    return (await Promise.all(names)).find((name) => name !== undefined);
  }
}
