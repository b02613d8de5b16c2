import type { RequestLogAutomation } from '../core/request-log.js';
import type { AutomationContext } from './context.js';

export function createRequestLogAutomation(_context: AutomationContext): RequestLogAutomation {
  return {};
}
