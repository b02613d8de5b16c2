// Reads the sliders and spin buttons that a page draws itself.
import type { RangeState } from '../../core/field-script.js';
import { ariaOf } from './aria.js';
import { widgetRoleOf } from './controls.js';
import type { ValueReader } from './filled-values.js';
import { normalizeWhitespace } from './text.js';

/** The slider or spin button that a target is, or that is the only one in it. */
export function rangeWidgetOf(target: Element): Element | undefined {
  const role = widgetRoleOf(target);
  if (role) return role === 'slider' || role === 'spinbutton' ? target : undefined;
  const inner = target.querySelectorAll('[role=slider], [role=spinbutton], .ui-slider-handle');
  return inner.length === 1 ? inner[0] : undefined;
}

export function readRange(widget: Element): RangeState {
  const [now, min, max] = ['now', 'min', 'max'].map((name) => {
    const value = Number.parseFloat(ariaOf(widget, `value${name}`) ?? '');
    return Number.isFinite(value) ? value : undefined;
  });
  return { now, min, max, text: normalizeWhitespace(ariaOf(widget, 'valuetext') ?? '').slice(0, 200) || undefined };
}

/** Checks that a widget stays at the value which it has now. `before` is the one that it had. */
export function rangeReader(widget: Element, before: string): ValueReader {
  const wanted = rangeValueOf(widget);
  return {
    read: rangeValueOf,
    judge: (_, now) => (now === wanted ? 'kept' : now === before || !now ? 'lost' : 'changed'),
  };
}

/** A widget's value as a snapshot shows it. */
export function rangeValueOf(widget: Element): string {
  const { now, text } = readRange(widget);
  return text ?? `${now ?? ''}`;
}
