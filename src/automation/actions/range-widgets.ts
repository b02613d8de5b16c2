// Sets a slider or a spin button that the page draws itself, with the keys that ARIA's patterns give it.
import { StepFailure } from '../../core/automation.js';
import type { RangeState } from '../../core/field-script.js';
import { parseKeyChord } from '../../core/keys.js';
import type { AutomationContext } from '../context.js';
import { describeElement, type ElementHandle } from '../locators/locator.js';
import { POLL_INTERVAL_MS, pollUntil } from '../polling.js';
import { withReferences } from '../references.js';
import { sendGuardedInput } from './guarded-input.js';
import { pressKeyChord } from './keyboard.js';
import { MAX_RANGE_KEYS, type RangeOutcome, RangeSearch } from './range-search.js';

const CAUSES: Record<Exclude<RangeOutcome, 'reached'>, string> = {
  outside: 'does not go that far',
  unreadable: 'takes a number',
  'too-far': `would take more than ${MAX_RANGE_KEYS} key presses to get there, so drag it`,
  missed: 'does not stop at that value, or ignores the arrow keys',
};

/** Moves the focused widget `id` to a value. Fails with the value that it has, if it can't get there. */
export async function setRange(
  context: AutomationContext,
  target: ElementHandle,
  id: number,
  value: string,
): Promise<void> {
  const { frame } = target;
  const read = async (): Promise<RangeState> => {
    const state = await context.call(frame, 'readRange', id);
    if (state) return state;
    throw new StepFailure(
      'The page removed the control, or moved the focus, before it had that value. Read the page before you go on.',
    );
  };
  if (frame.parentId) await context.nextAnimationFrame(frame);
  const search: RangeSearch = new RangeSearch(await read(), async (key) => {
    await pressKeyChord(context, parseKeyChord(key));
    let { state } = search;
    // A widget may draw its new value a moment later.
    await pollUntil(context, POLL_INTERVAL_MS, async () => {
      state = await read();
      return state.now !== search.state.now || state.text !== search.state.text;
    });
    return state;
  });
  let outcome = 'missed' as RangeOutcome;
  await sendGuardedInput(context, target, 'keys', async () => {
    outcome = await search.moveTo(value);
  });
  if (outcome === 'reached') return;
  const { now, min, max, text } = search.state;
  const shown = text === undefined ? now : withReferences(frame, JSON.stringify(text));
  const bounds = min !== undefined && max !== undefined ? `, and goes from ${min} to ${max}` : '';
  const position = shown === undefined ? 'It shows no value' : `It is at ${shown}`;
  throw new StepFailure(`${await describeElement(context, { frame, id })} ${CAUSES[outcome]}. ${position}${bounds}.`);
}
