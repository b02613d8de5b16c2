// The `collect` step: every row of a list or a table, by scrolling it or by pressing its control.
import { StepFailure } from '../../core/automation.js';
import { type CollectEnding, MAX_COLLECTED_SIZE } from '../../core/collected.js';
import { PagewireError } from '../../core/errors.js';
import type { Step } from '../../core/step.js';
import { Collection } from '../collect/collection.js';
import { ListReader } from '../collect/list-reader.js';
import { PageControl } from '../collect/page-control.js';
import { scrollThrough } from '../collect/scroll-through.js';
import { readFromStart, turnPages } from '../collect/turn-pages.js';
import type { ActionRunner, StepAction } from './action-runner.js';

/** The characters that each call has collected. */
const collectedSizes = new WeakMap<ActionRunner, number>();

export const collectRows: StepAction = async (runner, step) => {
  const used = collectedSizes.get(runner) ?? 0;
  const collection = new Collection(MAX_COLLECTED_SIZE - used);
  const list = await ListReader.open(runner.context, step.target ?? '');
  try {
    const ending = await collectInto(collection, list, runner, step).catch((error): CollectEnding => {
      // Once the step has left its first page, its rows can't be had again by repeating it.
      const isPages = error instanceof StepFailure || (error instanceof PagewireError && error.code !== 'denied');
      if (!isPages || (collection.pageCount === 1 && !list.isLate)) throw error;
      collection.hasShownPage = false;
      return list.isLate ? { reason: 'time-limit' } : { reason: 'failure', detail: error.message };
    });
    const collected = collection.toList(ending);
    collectedSizes.set(runner, used + collection.size);
    return { collected, listTarget: list.target };
  } finally {
    list.requests.stop();
  }
};

async function collectInto(
  collection: Collection,
  list: ListReader,
  runner: ActionRunner,
  step: Step,
): Promise<CollectEnding> {
  const { context } = runner;
  const value = step.value?.trim();
  const control = value ? await PageControl.of(runner, step, value) : undefined;
  const shown = await list.read();
  if (!shown) throw new StepFailure(list.lossMessage);
  const view = await readFromStart(list, shown);
  const ending = await (control
    ? turnPages(list, collection, control, view)
    : scrollThrough(list, collection, { view }));
  if (!/^(last-row|no-control|control-gone)$/.test(ending.reason)) return ending;
  // The page is left as it was found, so that its references hold.
  if (collection.pageCount === 1) await list.scroll('back');
  const name = await context.inMainFrame((frame) => context.driver.callInjected(frame, 'findPagingControl'));
  return name ? { reason: 'other-control', detail: name } : ending;
}
