import type { CollectScript } from '../../core/collect-script.js';

export function createCollectScript(): CollectScript {
  return {};
}
