// What the steps that agents have run leave behind for a tool that is saved later, when their documents have gone.
import { type ElementIdentity, parseReference, type Step, type StepReport } from '../../core/automation.js';
import { siteOf } from '../../core/site-tools.js';
import { MAX_STEPS } from '../../core/step.js';
import { parseTarget } from '../../core/target.js';
import type { Hub } from '../../hub/hub.js';
import { evictOldest } from '../../util/evict-oldest.js';
import type { TabContext } from '../context.js';
import { targetFieldsOf } from './recipe/steps.js';

/** Of the steps that have been run, the references, fields and passwords that are kept in mind for a tool that is saved later. */
export const MAX_REMEMBERED_STEPS = 10_000;

/** The start of a longer one gives it away as well, and thousands of whole values could fill the memory. */
const MAX_SECRET_LENGTH = 1000;

const recorders = new WeakMap<Hub, ActionRecorder>();

export function actionRecorderOf(hub: Hub): ActionRecorder {
  const recorder = recorders.get(hub) ?? new ActionRecorder();
  recorders.set(hub, recorder);
  return recorder;
}

/** Lets a job's steps leave their trail, where there is a folder to save tools in. */
export function withRecording(context: TabContext): TabContext {
  const { act, identify } = context.automation;
  if (!context.hub.siteTools?.save || !act || !identify) return context;
  const recorder = actionRecorderOf(context.hub);

  async function actAndRecord(step: Step, next?: Step): Promise<StepReport> {
    const used = new Map<string, ElementIdentity | undefined>();
    for (const field of targetFieldsOf(step)) {
      const target = step[field] ?? '';
      // The step itself may take its element away.
      if (parseReference(target) !== undefined) used.set(target, await identify?.(target));
      else if (!step.isSaved && mayBeAmbiguousRow(target))
        used.set(target, await identify?.(target, { onlyInRow: true }));
    }
    const site = siteOf(context.page.url);
    const report = (await act?.(step, next)) ?? {};
    for (const [target, identity] of used) recorder.recordUse(site, target, identity);
    if (step.do === 'fill') recorder.recordTyping(site, step, !report.typedNoSecret);
    return report;
  }
  return { ...context, automation: { ...context.automation, act: actAndRecord } };
}

/** Whether a target that is no reference leaves it to the page, or to the order of its rows, which row is meant. */
export function mayBeAmbiguousRow(target: string): boolean {
  const { in: within, place } = parseTarget(target);
  return Boolean(target) && (!within || place !== undefined);
}

function keyOf(site: string | undefined, target: string): string {
  return `${parseReference(target) ?? `${site} ${target}`}`;
}

/** A copy, since a slice would keep all of its text alive. */
function startOf(secret: string): string {
  return [...secret.slice(0, 2 * MAX_SECRET_LENGTH)].slice(0, MAX_SECRET_LENGTH).join('');
}

/** It lives in memory, and is bounded. */
class ActionRecorder {
  /** One for each use: a framework keeps an element, and makes "Finish" of "Next", or the next row of this one. */
  readonly #identities = new Map<string, (ElementIdentity | undefined)[]>();
  /** Whether a field is a password's, by site and target. */
  readonly #fields = new Map<string, boolean>();
  readonly #secrets = new Map<string, true>();

  /**
   * Nothing, where no step has used the target. `identity` is absent where the step found none worth keeping. The
   * tool that is being saved has the target `count` times, and this is the one at `index` among those.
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

  recordUse(site: string | undefined, target: string, identity: ElementIdentity | undefined): void {
    if (!identity && parseReference(target) !== undefined) return;
    const key = keyOf(site, target);
    const uses = [...(this.#identities.get(key) ?? []), identity].slice(-MAX_STEPS);
    evictOldest(this.#identities.set(key, uses), MAX_REMEMBERED_STEPS);
  }

  recordTyping(site: string | undefined, { target, value }: Step, isSecret: boolean): void {
    if (target) evictOldest(this.#fields.set(`${site} ${target}`, isSecret), MAX_REMEMBERED_STEPS);
    if (value && isSecret) evictOldest(this.#secrets.set(startOf(value), true), MAX_REMEMBERED_STEPS);
  }

  /** Nothing, where no step has typed into it. */
  isSecretField(site: string | undefined, target: string): boolean | undefined {
    return this.#fields.get(`${site} ${target}`);
  }

  secrets(): string[] {
    return [...this.#secrets.keys()];
  }
}
