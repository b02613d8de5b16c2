// Reads a jQuery UI slider, which has no ARIA attributes and keeps its value only in its widget object.
import { attempt } from '../../util/ignore.js';
import type { Untyped } from '../registry/dialects.js';

/** The ARIA values that the handle at `index` of the slider with this root element would have. */
export function readJquerySlider(root: Element, index: number): Record<string, number> | undefined {
  return attempt(() => {
    // jQuery 3 keeps an element's data in a property of it, and earlier releases in the global.
    const data = Object.entries(root).find(([name, value]) => name.startsWith('jQuery') && value?.uiSlider)?.[1];
    const slider = data?.uiSlider ?? (globalThis as Untyped).jQuery(root).data('ui-slider');
    const { min, max, values } = slider.options;
    return { valuenow: values?.length ? slider.values(index) : slider.value(), valuemin: min, valuemax: max };
  });
}
