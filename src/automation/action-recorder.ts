// Records what the steps of agents did, for a tool that is saved later, when the steps' documents may have gone.
import { type Automation, type ElementIdentity, parseReference, type StepReport } from '../core/automation.js';
import type { Page } from '../core/page.js';
import { siteOf } from '../core/site-tools.js';
import { MAX_STEPS, type Step, targetFieldsOf } from '../core/step.js';
import { isPointOrSelector, parseTarget } from '../core/target.js';
import { evictOldest } from '../util/evict-oldest.js';
import { copyPrefix } from '../util/text.js';

/** How many targets, how many fields and how many passwords the action recorder keeps. The oldest are dropped. */
export const MAX_REMEMBERED_STEPS = 10_000;

/** Only a password's start is kept, which identifies it as well. Thousands of whole values could fill the memory. */
const MAX_SECRET_LENGTH = 1000;

/** Whether a target that is no reference fails to say by its text which row of a list or table it means. */
export function mayBeAmbiguousRow(target: string): boolean {
  const { in: within, place } = parseTarget(target);
  return Boolean(target) && !isPointOrSelector(target) && (!within || place !== undefined);
}

function keyOf(site: string | undefined, target: string): string {
  return `${parseReference(target) ?? `${site} ${target}`}`;
}

/** Remembers, in memory, which element each target of a step stood for, and which passwords steps have typed. */
export class ActionRecorder {
  /**
   * By target, one entry for each use: a framework may reuse an element, turning "Next" into "Finish", or one row into
   * another.
   */
  readonly #identities = new Map<string, (ElementIdentity | undefined)[]>();
  /** Whether a field is a password's, by site and target. */
  readonly #fields = new Map<string, boolean>();
  readonly #secrets = new Map<string, true>();

  /** Wraps a page's automation, so that its steps are recorded. */
  record(automation: Automation, page: Page): Automation {
    const { act, identify } = automation;
    if (!identify) return automation;
    const actAndRecord = async (step: Step, next?: Step): Promise<StepReport> => {
      const used = new Map<string, ElementIdentity | undefined>();
      // Elements are identified first, because the step may remove them.
      for (const field of targetFieldsOf(step)) {
        const target = step[field] ?? '';
        if (parseReference(target) !== undefined) used.set(target, await identify(target));
        else if (!step.isSaved && step.do !== 'collect' && mayBeAmbiguousRow(target))
          used.set(target, await identify(target, { onlyInRow: true }));
      }
      const site = siteOf(page.url);
      const report = await act(step, next);
      // A list has no name by which `identify` could describe it.
      if (report.listTarget && used.has(step.target ?? ''))
        used.set(step.target ?? '', { target: report.listTarget, isSecret: false });
      for (const [target, identity] of used) this.#recordUse(site, target, identity);
      const hasTyped = (step.do === 'fill' || step.do === 'type') && !report.isPassedOver;
      if (hasTyped) this.#recordTyping(site, step, !report.typedNoSecret);
      return report;
    };
    return { ...automation, act: actAndRecord };
  }

  /**
   * What a target stood for when a step used it, or undefined if none has. `identity` is absent where the step found
   * none worth keeping. The tool that is being saved has the target `count` times, and this is the one at `index`.
   */
  useOf(
    site: string | undefined,
    target: string,
    index: number,
    count: number,
  ): { identity?: ElementIdentity } | undefined {
    const all = this.#identities.get(keyOf(site, target));
    // A name is used again in every task, and its latest uses are those of the task that is being saved.
    const uses = parseReference(target) === undefined ? all?.slice(-count) : all;
    return uses && { identity: uses[Math.min(index, uses.length - 1)] };
  }

  #recordUse(site: string | undefined, target: string, identity: ElementIdentity | undefined): void {
    if (!identity && parseReference(target) !== undefined) return;
    const key = keyOf(site, target);
    const uses = [...(this.#identities.get(key) ?? []), identity].slice(-MAX_STEPS);
    evictOldest(this.#identities.set(key, uses), MAX_REMEMBERED_STEPS);
  }

  #recordTyping(site: string | undefined, { target, value }: Step, isSecret: boolean): void {
    if (target) evictOldest(this.#fields.set(`${site} ${target}`, isSecret), MAX_REMEMBERED_STEPS);
    if (value && isSecret)
      evictOldest(this.#secrets.set(copyPrefix(value, MAX_SECRET_LENGTH), true), MAX_REMEMBERED_STEPS);
  }

  /** Whether a field is a password's, or undefined if no step has typed into it. */
  isSecretField(site: string | undefined, target: string): boolean | undefined {
    return this.#fields.get(`${site} ${target}`);
  }

  /** The start of each text that was typed into a password field. */
  secrets(): string[] {
    return [...this.#secrets.keys()];
  }
}
