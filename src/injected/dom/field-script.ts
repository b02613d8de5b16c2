import type { FieldScript } from '../../core/field-script.js';
import { withElement, withTarget } from './by-id.js';
import {
  commitTyping,
  focusForKey,
  isChecked,
  prepareField,
  resolveFileInput,
  selectOption,
  selectText,
  verifyFieldValue,
} from './fields.js';
import { endTargetUse, hasLastTargetMoved, isHandleValid } from './handles.js';
import { startSubmitGuard, takeBlockedFormName } from './submit-guard.js';

/** Creates the injected script's methods for fields and forms. */
export function createFieldScript(): FieldScript {
  return {
    focusForKey: withTarget(focusForKey),
    prepareField: (id, value) => withTarget(prepareField)(id, value, () => isHandleValid(id)),
    selectText: withElement(selectText, undefined),
    // A field that was removed, or now shows another item, counts as having accepted the input. The next snapshot shows
    // the result.
    verifyFieldValue: withElement((field, value: string) => {
      const result = verifyFieldValue(field, value);
      return hasLastTargetMoved() ? 'taken' : result;
    }, 'taken' as const),
    commitTyping,
    selectOption: (id, value) => withTarget(selectOption)(id, value, () => isHandleValid(id)),
    isChecked: withTarget(isChecked),
    resolveFileInput: withTarget(resolveFileInput),
    startSubmitGuard(submits) {
      endTargetUse();
      startSubmitGuard(submits);
    },
    takeBlockedFormName,
  };
}
