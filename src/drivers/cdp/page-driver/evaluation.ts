import type { EvaluationDriver } from '../../../core/evaluation.js';
import type { Progress } from '../../../core/progress.js';
import type { CdpTabHandle } from '../tab-handle.js';

export function createEvaluation(_tab: CdpTabHandle, _progress: Progress): EvaluationDriver | undefined {
  return undefined;
}
