import type { EvaluationAutomation } from '../core/evaluation.js';
import type { AutomationContext } from './context.js';

export function createEvaluationAutomation(_context: AutomationContext): EvaluationAutomation {
  return {};
}
