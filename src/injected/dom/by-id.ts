// Adapts functions of an element to the ids by which the engine names elements.
import type { ActionabilityError } from '../../core/actionability.js';
import { elementById } from './elements.js';
import { isHandleValid } from './handles.js';

const GONE: ActionabilityError = { notActionable: 'gone' };
const CHANGED: ActionabilityError = { notActionable: 'changed' };

/** Adapts a function of an element to take an element id. It returns `otherwise` if the element has been removed. */
export function withElement<Rest extends unknown[], Result, Otherwise>(
  use: (element: Element, ...rest: Rest) => Result,
  otherwise: Otherwise,
): (id: number, ...rest: Rest) => Result | Otherwise {
  return (id, ...rest) => {
    const element = elementById(id);
    return element ? use(element, ...rest) : otherwise;
  };
}

/** Like `withElement`, for a step's target: it also fails if the handle is no longer valid. */
export function withTarget<Rest extends unknown[], Result>(
  use: (element: Element, ...rest: Rest) => Result,
): (id: number, ...rest: Rest) => Result | ActionabilityError {
  return (id, ...rest) => {
    const element = elementById(id);
    if (!element) return GONE;
    return isHandleValid(id) ? use(element, ...rest) : CHANGED;
  };
}
