import { parseReference, TargetNotFoundYet } from '../../core/automation.js';
import type { CollectScript } from '../../core/collect-script.js';
import type { Step } from '../../core/step.js';
import { formatTarget, parseTarget } from '../../core/target.js';
import type { ActionRunner } from '../actions/action-runner.js';
import { identifyTarget, locatorOfStep, waitUntilActionable } from '../locators/locator.js';

type ControlState = ReturnType<CollectScript['controlState']>;

/** The control that leads to a list's next rows, such as "Next" or "Load more". */
export class PageControl {
  /** It has been found on some page, in any state. */
  wasFound = false;
  readonly #runner: ActionRunner;
  readonly #step: Step;
  /** The targets that may mean it, the narrowest first, and the one that did last. */
  readonly #targets: string[];
  #target: string;
  #wasEnabled = false;

  /** A reference does not outlast its page, so its element is described as it would be for a saved tool. */
  static async of(runner: ActionRunner, step: Step, given: string): Promise<PageControl> {
    const identity = parseReference(given) === undefined ? undefined : await identifyTarget(runner.context, given);
    if (!identity) return new PageControl(runner, step, [given]);
    // The texts around it are page numbers, which change.
    const { role, name } = parseTarget(identity.target);
    return new PageControl(runner, step, [identity.target, formatTarget({ role, name })]);
  }

  private constructor(runner: ActionRunner, step: Step, targets: string[]) {
    this.#runner = runner;
    this.#step = step;
    this.#targets = targets;
    this.#target = targets[0] ?? '';
  }

  /** Fails if several elements have the name. A link that has become plain text, as on a last page, is `disabled`. */
  async state(): Promise<Exclude<ControlState, 'text'>> {
    for (const target of this.#targets) {
      const state = await this.#stateOf(target);
      if (state === 'absent') continue;
      this.#target = target;
      this.wasFound = true;
      this.#wasEnabled ||= state === 'enabled';
      // Text that has never looked like a control may have a listener on an ancestor.
      return state === 'text' ? (this.#wasEnabled ? 'disabled' : 'enabled') : state;
    }
    return 'absent';
  }

  /** Clicks it as a `click` step does, with the same guards. A page that has not come by `deadline` is stopped. */
  async press(deadline: number): Promise<void> {
    const runner = this.#runner;
    const { lifecycle, navigation } = runner.context.driver;
    const click: Step = { do: 'click', target: this.#target, isSaved: this.#step.isSaved };
    const stop = (): void => void (lifecycle?.hasPendingNavigation() && navigation?.stopLoading());
    const timer = setTimeout(stop, deadline - performance.now());
    try {
      await runner.runStep(async () => void (await runner.click(locatorOfStep(click, 'any'))), click);
    } finally {
      clearTimeout(timer);
    }
  }

  async #stateOf(target: string): Promise<ControlState> {
    const { context } = this.#runner;
    const locator = { ...locatorOfStep({ ...this.#step, target }, 'any'), waitMs: 0 };
    try {
      const { result } = await waitUntilActionable(context, locator, async ({ frame, id }) => {
        const state = await context.call(frame, 'controlState', id);
        if (state !== 'text') return state;
        // The listeners of an element that was drawn since the last reading are not known yet.
        await context.waitForAnswer(async () => context.driver.inspectDocument?.(frame));
        return context.call(frame, 'controlState', id);
      });
      return result;
    } catch (error) {
      if (error instanceof TargetNotFoundYet) return 'absent';
      throw error;
    }
  }
}
