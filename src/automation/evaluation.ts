import type { StepReport } from '../core/automation.js';
import type { EvaluationAutomation } from '../core/evaluation.js';
import type { AutomationContext } from './context.js';
import type { StepGuards } from './scripts/run-script.js';

/** The part of `Automation` that runs scripts. Its code, which has a JavaScript parser, is loaded at the first script. */
export function createEvaluationAutomation(
  context: AutomationContext,
  guards: StepGuards,
): EvaluationAutomation<StepReport> {
  const { evaluation, mainFrame } = context.driver;
  if (!evaluation) return {};
  const documentAtStart = mainFrame();
  return {
    async evaluate(script, frameName) {
      const { runScript } = await import('./scripts/run-script.js');
      return runScript(context, evaluation, guards, { script, frameName, top: documentAtStart ?? context.mainFrame() });
    },
  };
}
