import type { MocksAutomation } from '../core/mocks.js';
import type { AutomationContext } from './context.js';

export function createMocksAutomation(_context: AutomationContext): MocksAutomation {
  return {};
}
