import type { EmulationAutomation } from '../core/emulation.js';
import type { AutomationContext } from './context.js';

export function createEmulationAutomation(_context: AutomationContext): EmulationAutomation {
  return {};
}
