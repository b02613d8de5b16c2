// Finds a device by the name that a model writes. It is loaded at first use, since the list is large.
import { KnownDevices } from 'puppeteer-core/internal/common/Device.js';
import type { Device } from '../../../core/emulation.js';
import { PagewireError } from '../../../core/errors.js';

/** The devices that stand for a kind. */
const KINDS = new Map([
  ['phone', 'iPhone 15'],
  ['mobile', 'iPhone 15'],
  ['iphone', 'iPhone 15'],
  ['android', 'Pixel 5'],
  ['pixel', 'Pixel 5'],
  ['tablet', 'iPad (gen 7)'],
]);
const LANDSCAPE = 'landscape';

const keyOf = (name: string): string => name.toLowerCase().replace(/[^a-z\d+]/g, '');

/** The device of that name or kind, in any case and spacing, with or without "landscape" after it. Throws if there is none. */
export function findDevice(given: string): Device {
  const all = Object.values(KnownDevices).map((device) => device as typeof device & { name: string });
  const base = keyOf(given).replace(LANDSCAPE, '');
  const wanted = keyOf(KINDS.get(base) ?? base) + (keyOf(given).includes(LANDSCAPE) ? LANDSCAPE : '');
  const found = all.find(({ name }) => keyOf(name) === wanted);
  if (found) {
    const { name, userAgent, viewport } = found;
    const { width, height, deviceScaleFactor: pixelRatio = 1 } = viewport;
    return { name, width, height, pixelRatio, userAgent };
  }
  const family = /^[a-z]{3,}/.exec(base)?.[0].slice(0, 5);
  const similar = all
    .map(({ name }) => name)
    .filter((name) => family && keyOf(name).startsWith(family) && !name.endsWith(LANDSCAPE));
  const others = similar.length ? ` These are known: ${similar.join(', ')}.` : '';
  throw new PagewireError(
    'invalid_input',
    `No device is named ${JSON.stringify(given)}. Give phone, android or tablet, with a width and a height for another size.${others}`,
  );
}
