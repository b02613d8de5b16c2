// The entry of the bundle that reads a document and readies it for input, in a world that its scripts can't see.
import type { InjectedScript } from '../../core/injected-script.js';
import { createInjectedScript } from '../dom/injected-script.js';
import { installLabelCache } from '../dom/label-index.js';

export function open(): InjectedScript {
  installLabelCache();
  return createInjectedScript();
}
