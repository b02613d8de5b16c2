import type { LiveRegionScript } from '../../core/live-region-script.js';

export function createLiveRegionScript(): LiveRegionScript {
  return {};
}
