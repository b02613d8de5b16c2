// The `select` step, for a `<select>` and for a menu that the page draws.

import { StepFailure, type StepReport } from '../../core/automation.js';
import type { MenuState, SelectMethod, ValueCheck } from '../../core/field-script.js';
import { parseKeyChord } from '../../core/keys.js';
import { MAX_TARGET_WAIT_MS, type Step } from '../../core/step.js';
import { formatTarget } from '../../core/target.js';
import { ignore } from '../../util/ignore.js';
import type { AutomationContext } from '../context.js';
import { isActionabilityError } from '../locators/actionability.js';
import {
  describeElement,
  type ElementHandle,
  type Locator,
  locatorOfStep,
  OptionNotShown,
  waitUntilActionable,
} from '../locators/locator.js';
import { askUnlessNavigated, pollUntil } from '../polling.js';
import { withReferences } from '../references.js';
import type { ActionRunner } from './action-runner.js';
import { sendGuardedInput } from './guarded-input.js';
import { pressKeyChord } from './keyboard.js';
import { findPointerPoint, scrollIntoViewIfNeeded } from './mouse.js';
import { SUGGESTION_MS, searchInField, verifyValue } from './text-entry.js';

/** How long an option is waited for in a menu that shows that it is loading. */
export const MAX_OPTION_WAIT_MS = 10_000;
/** How long a menu gets to open, and to show its search field. */
const MENU_REACTION_MS = 500;

/** Chooses the options that the step's value names, one a line, and checks that the list shows them. */
export async function selectOption(runner: ActionRunner, step: Step): Promise<StepReport> {
  const { context } = runner;
  const { value = '' } = step;
  const { target: list, result: method } = await runner.whenActionable<SelectMethod>(
    locatorOfStep(step, 'choice'),
    async (target, round) => {
      const { frame, id } = target;
      let point = await scrollIntoViewIfNeeded(context, target, 'type', round);
      if (isActionabilityError(point) && /^(hidden|covered)$/.test(point.notActionable))
        point = await findPointerPoint(
          context,
          { frame, id: (await context.call(frame, 'findMenuBox', id)) ?? id },
          'type',
        );
      return isActionabilityError(point) ? point : context.call(frame, 'selectOption', id, value);
    },
  );
  const { frame } = list;
  runner.filledFields.include(frame);
  if (method.way === 'menu') {
    const names = value.split(/\r?\n/).filter((line) => line.trim());
    const menu = new Menu(runner, { frame, id: method.id ?? list.id });
    return { notes: await menu.choose(names.length ? names : [value]) };
  }
  if (frame.parentId) await context.nextAnimationFrame(frame);
  if (method.way === 'key')
    await sendGuardedInput(context, list, 'keys', () => pressKeyChord(context, parseKeyChord(method.key)));
  return {
    notes: await verifyValue(context, list, () =>
      context.driver.callInjected(frame, 'verifyFieldValue', list.id, value),
    ),
  };
}

/** A menu that the page draws, as one step uses it. */
class Menu {
  readonly #runner: ActionRunner;
  readonly #context: AutomationContext;
  readonly #list: ElementHandle;
  /** Why the latest search found no option, with the options that it did find. */
  #notShown = '';
  #takesSeveral = false;

  constructor(runner: ActionRunner, list: ElementHandle) {
    this.#runner = runner;
    this.#context = runner.context;
    this.#list = list;
  }

  /** Returns the step's notes. */
  async choose(names: string[]): Promise<string[]> {
    const context = this.#context;
    const { frame, id } = this.#list;
    const [chosen, notes]: [string[], string[]] = [[], []];
    let blurs = false;
    await context.call(frame, 'beginMenuUse', id);
    try {
      this.#takesSeveral = (await this.#state()).takesSeveral;
      for (const name of names) {
        notes.push(...(await this.#chooseOne(name)));
        chosen.push(name);
      }
      const state = await askUnlessNavigated(context, () => context.driver.callInjected(frame, 'menuState'));
      if (!state || !(this.#takesSeveral || names.length > 1)) return notes;
      // A menu for several values stays open, and covers what the next step needs.
      if (state.isExpanded && !state.isListbox) await pressKeyChord(context, parseKeyChord('Escape'));
      else blurs = state.isOpen && !state.isListbox;
      return [...notes, ...(await this.#describeOthers(state, names))];
    } catch (error) {
      // A plain failure is not tried again, which would repeat the clicks.
      if (!chosen.length || !(error instanceof StepFailure)) throw error;
      throw new StepFailure(
        `The first ${chosen.length} of the ${names.length} options went in, but not the next. ${error.message}`,
      );
    } finally {
      void context.driver.callInjected(frame, 'endMenuUse', chosen, blurs).catch(ignore());
    }
  }

  /** A note if the menu does not show just these options: it keeps earlier ones, or takes only one. */
  async #describeOthers({ shown }: MenuState, names: string[]): Promise<string[]> {
    const sorted = (text: string): string =>
      text
        .toLowerCase()
        .split(/,\s*/)
        .map((each) => each.trim())
        .sort()
        .join();
    if (!shown || sorted(JSON.parse(shown)) === sorted(names.join(', '))) return [];
    return [
      `${await describeElement(this.#context, this.#list)} now shows ${withReferences(this.#list.frame, shown)}.`,
    ];
  }

  async #chooseOne(name: string): Promise<string[]> {
    const context = this.#context;
    const { frame } = this.#list;
    if (await context.call(frame, 'isOptionChosen', name)) return [];
    const { locator, option } = await this.#reveal(name);
    this.#takesSeveral ||= (await this.#state()).takesSeveral;
    if (option.frame !== frame) return this.#runner.click(locator).then(() => []);
    if (await context.call(frame, 'isOptionChosen', name, option.id)) return [];
    await context.call(frame, 'expectChoice', option.id, name);
    await this.#runner.click(locator);
    const check = (): Promise<ValueCheck> => context.driver.callInjected(frame, 'verifyChoice');
    return verifyValue(context, this.#list, check, MAX_TARGET_WAIT_MS).catch((error) => {
      throw error instanceof StepFailure ? new StepFailure(`The option was clicked, but ${error.message}`) : error;
    });
  }

  /** Opens the menu, and searches in it where it can, until it shows the option. */
  async #reveal(name: string): Promise<FoundOption> {
    let state = await this.#state();
    let found = state.isOpen ? await this.#find(name) : undefined;
    if (!found && !state.isOpen && state.searchId === undefined) {
      await this.#open(state);
      const isReady = async (): Promise<boolean> => {
        found = await this.#find(name);
        if (!found) state = await this.#state();
        return found !== undefined || state.searchId !== undefined;
      };
      await pollUntil(this.#context, MENU_REACTION_MS, isReady);
    }
    if (found) return found;
    const offered = this.#notShown;
    // A server may search only a part of what its options show, such as the town of "Lyon, France".
    const queries =
      state.searchId === undefined ? [undefined] : new Set([name, /^[\p{L}\p{N}]{2,}/u.exec(name)?.[0] ?? name]);
    for (const query of queries) {
      if (query !== undefined) found = await this.#search(name, query, state);
      found ??= await this.#waitFor(name, MAX_TARGET_WAIT_MS, MAX_OPTION_WAIT_MS);
      if (found) return found;
    }
    const listed = [this.#notShown, offered].find((message) => message.includes('\n'));
    const hint =
      state.searchId === undefined ? '' : ' To see what the menu offers, fill its search field with a part of a name.';
    throw new OptionNotShown(listed ?? this.#notShown + hint);
  }

  async #open({ openerId, fieldId }: MenuState): Promise<void> {
    const context = this.#context;
    const { frame, id } = this.#list;
    if (openerId !== undefined) return void (await this.#runner.click({ frame, id: openerId }));
    const { target } = await this.#runner.whenActionable({ frame, id: fieldId ?? id }, (field) =>
      context.call(frame, 'focusForKey', field.id, 'ArrowDown'),
    );
    if (frame.parentId) await context.nextAnimationFrame(frame);
    await sendGuardedInput(context, target, 'keys', () => pressKeyChord(context, parseKeyChord('ArrowDown')));
  }

  async #search(name: string, query: string, { searchId }: MenuState): Promise<FoundOption | undefined> {
    await searchInField(this.#runner, { frame: this.#list.frame, id: searchId ?? this.#list.id }, query);
    const found = await this.#waitFor(name, SUGGESTION_MS);
    // Some comboboxes open only at this key.
    if (!found && !(await this.#state()).isOpen) await pressKeyChord(this.#context, parseKeyChord('ArrowDown'));
    return found;
  }

  /** Waits `ms` for an option, and up to `loadingMs` while the menu is loading. */
  async #waitFor(name: string, ms: number, loadingMs = ms): Promise<FoundOption | undefined> {
    const giveUpAt = performance.now() + ms;
    let found: FoundOption | undefined;
    const isOver = async (): Promise<boolean> => {
      const mayGiveUp = performance.now() >= giveUpAt && !(await this.#state()).isLoading;
      found = await this.#find(name);
      return found !== undefined || mayGiveUp;
    };
    await pollUntil(this.#context, loadingMs, isOver);
    return found;
  }

  async #find(name: string): Promise<FoundOption | undefined> {
    const context = this.#context;
    const list = this.#list;
    const { frame } = list;
    const locator = { name: formatTarget({ name }), purpose: 'option', list } as const;
    try {
      return {
        locator,
        option: (await waitUntilActionable(context, { ...locator, waitMs: 0 }, async () => true)).target,
      };
    } catch (error) {
      if (!(error instanceof OptionNotShown)) throw error;
      this.#notShown = error.message;
    }
    const findLine = async (): Promise<ElementHandle> => {
      const id = await context.call(frame, 'findMenuLine', name);
      if (id === undefined) throw new OptionNotShown(this.#notShown);
      return { frame, id };
    };
    const id = await context.call(frame, 'findMenuLine', name);
    return id === undefined ? undefined : { locator: { find: findLine }, option: { frame, id } };
  }

  async #state(): Promise<MenuState> {
    const state = await this.#context.call(this.#list.frame, 'menuState');
    if (state) return state;
    throw new StepFailure('The page removed the menu before the option was chosen. Read the page before you go on.');
  }
}

/** An option that is shown. The page may draw it anew, so the click finds it again. */
interface FoundOption {
  locator: Locator;
  option: ElementHandle;
}
