import type { FieldScript, ValueCheck } from '../../core/field-script.js';
import { withElement, withTarget } from './by-id.js';
import { isContentEditableRoot } from './controls.js';
import { elementById, elementIdOf, focusedElement } from './elements.js';
import { contentOf, quoteValue } from './field-values.js';
import { FieldWatch } from './field-watch.js';
import {
  focusForKey,
  isChecked,
  isFocused,
  judgeSelection,
  keyReceiverOf,
  labeledControlOf,
  resolveFileInput,
  selectOption,
} from './fields.js';
import { filledValues, forgetValueOf, rememberValue, type ValueState } from './filled-values.js';
import { endTargetUse, hasLastTargetMoved, isHandleValid, itemIdentityOf } from './handles.js';
import { boxOfMenu, MenuUse } from './menus.js';
import { pasteText } from './paste-text.js';
import { readRange } from './range-widgets.js';
import { startSubmitGuard, takeBlockedFormName } from './submit-guard.js';
import { commitTyping, placeCaret, prepareField, replaceCode, selectText, verifyText } from './text-entry.js';

const TAKEN: ValueCheck = { verdict: 'taken' };

/** Creates the injected script's methods for fields and forms. */
export function createFieldScript(): FieldScript {
  let watch: FieldWatch | undefined;
  let menu: MenuUse | undefined;
  return {
    focusForKey: withTarget(focusForKey),
    hasFocusMoved(id) {
      const [focused, target] = [focusedElement(), id === undefined ? id : elementById(id)];
      if (target && keyReceiverOf(target) === focused) return false;
      return isContentEditableRoot(focused) || (focused !== document.body && focused !== document.documentElement);
    },
    prepareField: (id, value, use) => withTarget(prepareField)(id, id, value, use),
    selectText: withElement(selectText, undefined),
    placeCaret: withElement(placeCaret, true),
    replaceCode: withTarget(replaceCode),
    pasteText: withTarget(pasteText),
    // A field that was removed, or now shows another item, counts as having accepted the input. The next snapshot shows
    // the result.
    verifyFieldValue(id, value) {
      const element = elementById(id);
      if (!element) return TAKEN;
      const field = labeledControlOf(element);
      const check = field instanceof HTMLSelectElement ? verifySelection(field, id) : verifyText(field, value);
      if (!hasLastTargetMoved()) return check;
      forgetValueOf(field);
      return TAKEN;
    },
    commitTyping,
    readRange: withElement((widget) => (isFocused(widget) ? readRange(widget) : undefined), undefined),
    selectOption: (id, value) =>
      withTarget((target) => {
        forgetValueOf(labeledControlOf(target));
        return selectOption(target, value, () => isHandleValid(id));
      })(id),
    findMenuBox: withElement((target) => elementIdOf(boxOfMenu(target)), undefined),
    beginMenuUse(id) {
      const element = elementById(id);
      menu?.end([], false);
      menu = element && new MenuUse(element, id);
    },
    menuState: () => menu?.state(),
    findMenuLine: (name) => menu?.findLine(name),
    isOptionChosen: (name, id) => menu?.isChosen(name, id === undefined ? id : elementById(id)) ?? false,
    expectChoice: withElement((option, name: string) => menu?.expectChoice(option, name), undefined),
    verifyChoice: () => menu?.verifyChoice() ?? TAKEN,
    endMenuUse(chosen, blurs) {
      menu?.end(chosen, blurs);
      menu = undefined;
    },
    isChecked: withTarget(isChecked),
    resolveFileInput: withTarget(resolveFileInput),
    watchFilledFields(intent, beginsCall) {
      watch?.end();
      watch = new FieldWatch(intent, beginsCall);
      return watch.earlyChanges;
    },
    endFieldWatch() {
      const changes = watch?.end() ?? [];
      watch = undefined;
      return { changes, hasFields: filledValues().length > 0 };
    },
    startSubmitGuard(submits) {
      endTargetUse();
      startSubmitGuard(submits);
    },
    takeBlockedFormName,
  };
}

/** Checks the options that a step chose, and remembers them. A `<select>` that later has any others has lost them. */
function verifySelection(select: HTMLSelectElement, id: number): ValueCheck {
  const verdict = judgeSelection(select);
  const read = (field: Element): string => contentOf(field) ?? '';
  const chosen = read(select);
  // A page may rename an option, as when it updates a count, or give it another value.
  const valuesOf = (field: Element): string =>
    JSON.stringify([...(field as HTMLSelectElement).selectedOptions].map(({ value }) => value));
  const values = valuesOf(select);
  const judge = (field: Element, now: string): ValueState =>
    now === chosen || valuesOf(field) === values ? 'kept' : 'lost';
  if (verdict !== 'refused') rememberValue(select, { read, judge }, itemIdentityOf(id));
  return { verdict, shown: quoteValue(select, chosen) };
}
