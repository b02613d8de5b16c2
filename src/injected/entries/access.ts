// Entry of the bundle that reads a document and prepares it for input. It runs in an isolated world, hidden from the
// page.
import type { InjectedScript } from '../../core/injected-script.js';
import type { InspectedScript } from '../../core/inspection.js';
import { createInjectedScript } from '../dom/injected-script.js';
import { createInspectedScript } from '../dom/inspected-script.js';
import { installLabelCache } from '../dom/label-index.js';

/** Creates this document's `InjectedScript`. Call it only in an isolated world, because it patches prototypes. */
export function open(): InjectedScript & InspectedScript {
  installLabelCache();
  return { ...createInjectedScript(), ...createInspectedScript() };
}
