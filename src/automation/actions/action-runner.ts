import type { Protocol } from 'devtools-protocol';
import { type Step, StepFailure, StepNotRun, type StepReport } from '../../core/automation.js';
import type { ActionabilityError } from '../../core/injected-script.js';
import { withNotes } from '../../core/outcome.js';
import type { CdpSession } from '../../drivers/cdp/connection.js';
import type { CdpFrame } from '../../drivers/cdp/frame.js';
import type { IsolatedWorld } from '../../drivers/cdp/page-driver/isolated-world.js';
import { ignore } from '../../util/ignore.js';
import { withTimeout } from '../../util/timeout.js';
import type { AutomationContext } from '../context.js';
import { describeWaitingForm } from '../locators/actionability.js';
import { type ElementHandle, type Wish, waitUntilActionable } from '../locators/locator.js';
import { type ClickOptions, clickElement, moveMouseOnto } from './mouse.js';

export type Chooser = Protocol.Page.FileChooserOpenedEvent & { session: CdpSession };
export type StepAction = (runner: ActionRunner, step: Step, next?: Step) => Promise<StepReport | undefined>;
/** May throw, in order to keep a step from giving that document any input. */
type BeforeInput = (frame: CdpFrame) => Promise<void>;

/** A document that is leaving answers nothing more. */
const LEAVING_DOCUMENT_MS = 200;

/** What the steps of one call share: the documents that they have touched, and what those were kept from doing. */
export class ActionRunner {
  readonly context: AutomationContext;
  /** The file chooser that the running step has opened. None is ever shown. */
  fileChooser: Chooser | undefined;
  readonly #guarded = new Set<IsolatedWorld>();
  readonly #intercepted = new Map<CdpSession, () => void>();
  readonly #beforeInput: BeforeInput | undefined;

  constructor(context: AutomationContext, beforeInput?: BeforeInput) {
    this.context = context;
    this.#beforeInput = beforeInput;
  }

  /** As `waitUntilActionable`, for a step that is about to use its target. */
  whenActionable<Result>(
    locator: Wish,
    attempt: (target: ElementHandle, round: number) => Promise<Result | ActionabilityError>,
  ): Promise<{ target: ElementHandle; result: Result }> {
    return waitUntilActionable(this.context, locator, async (target, round) => {
      await this.prepareForInput(target.world);
      return attempt(target, round);
    });
  }

  async click(locator: Wish, clicks?: ClickOptions): Promise<ElementHandle> {
    const use = clicks ? 'middle' : 'click';
    const { target, result } = await this.whenActionable(locator, (each, round) =>
      moveMouseOnto(this.context, each, use, round),
    );
    // Moving the mouse takes a few frames, in which a route can change and keep the element.
    await this.#beforeInput?.(target.world.frame);
    await clickElement(this.context, target, result, clicks);
    return target;
  }

  /** Resolves once the page has taken the step in, and has arrived where that sent it. */
  async runStep(move: StepAction, step: Step, next?: Step): Promise<StepReport> {
    const { tab, progress } = this.context;
    const { errand } = tab;
    this.fileChooser = undefined;
    await this.#awaitNavigation();
    const report = (await move(this, step, next)) ?? {};
    // Frameworks take typing in at once.
    if (!errand.navigatingFrameId && !(next && step.do === 'fill')) await this.context.nextFrame();
    const { navigatingFrameId } = errand;
    if (navigatingFrameId) await tab.loading.waitForLoad(navigatingFrameId, progress.signal);
    errand.navigatingFrameId = undefined;
    tab.navigations.throwIfTimedOut();
    const held = await this.#heldForm();
    if (held !== undefined) throw new StepFailure(describeWaitingForm(held));
    if (navigatingFrameId === tab.id) return { ...report, lacksWebMcp: await this.#isPlain() };
    if (!this.fileChooser || step.do === 'upload') return report;
    return withNotes(report, [
      'That opens a file chooser. To give it a file, use an upload step with the same target.',
    ]);
  }

  async end(): Promise<void> {
    const held = await this.#heldForm();
    if (held !== undefined) this.context.tab.errand.progress.notes.push(describeWaitingForm(held));
    for (const world of this.#guarded) void world.call('endGuards').catch(ignore());
    for (const [session, stopListening] of this.#intercepted) {
      stopListening();
      void session.sendMayFail('Page.setInterceptFileChooserDialog', { enabled: false });
    }
  }

  /** Readies a document for input. */
  async prepareForInput(world: IsolatedWorld): Promise<void> {
    const { context } = this;
    const { frame, session } = world;
    await this.#beforeInput?.(frame);
    Object.assign(context.tab.errand, { frame, origin: frame.facts.origin });
    this.#guarded.add(world);
    if (!this.#intercepted.has(session)) {
      const onChooser = (event: Protocol.Page.FileChooserOpenedEvent): void => {
        this.fileChooser = { ...event, session };
      };
      this.#intercepted.set(session, session.on('Page.fileChooserOpened', onChooser));
      void session.sendMayFail('Page.setInterceptFileChooserDialog', { enabled: true });
    }
    await context.call(world, 'startSubmitGuard', Boolean(context.progress.permissions.maySubmitForm));
  }

  /** A step that was meant for the page to come must not run in the one that has stayed. */
  async #awaitNavigation(): Promise<void> {
    const { navigations } = this.context.tab;
    while (navigations.isTimingNavigation) await this.context.waitForAnswer(() => navigations.waitForTimedNavigation());
    const timeout = navigations.takeTimeout();
    if (timeout) throw new StepNotRun(`The page that the tab had set out for did not come. ${timeout.message}`);
  }

  #isPlain(): Promise<boolean | undefined> {
    const isPlain = this.context.top().then((world) => world.call('lacksWebMcp'));
    return withTimeout(LEAVING_DOCUMENT_MS, isPlain).catch(ignore());
  }

  async #heldForm(): Promise<string | undefined> {
    const shown = [...this.#guarded].filter(({ frame }) => this.context.tab.frames.get(frame.frameId) === frame);
    const names = shown.map((world) =>
      withTimeout(LEAVING_DOCUMENT_MS, world.call('takeBlockedFormName')).catch(ignore()),
    );
    return (await Promise.all(names)).find((name) => name !== undefined);
  }
}
