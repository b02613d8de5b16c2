import type { EmulationSettings } from '../../core/emulation.js';
import { baselineBeforeCall } from '../../hub/settling.js';
import { waitAfterStep } from '../../hub/step-settling.js';
import { requireAutomation } from '../context.js';
import { defineTool } from '../define-tool.js';
import { parseSettings, repairEmulationInput } from '../page/emulation/arguments.js';
import { describeEmulation } from '../page/emulation/describe.js';
import { describePageAfterAction } from '../page/steps.js';

/** The width or height of an emulated window, in CSS pixels. */
export const MAX_WINDOW_SIDE = 4000;
/** A smaller window would be all scroll bars. */
const MIN_WINDOW_SIDE = 100;

const SIDE = { type: 'integer', minimum: MIN_WINDOW_SIDE, maximum: MAX_WINDOW_SIDE } as const;
const NAME = { type: 'string', maxLength: 60 } as const;

/** The built-in tool that makes a tab emulate a device, preferences, a place or a network. */
export const emulateTool = defineTool({
  name: 'webmcp_emulate',
  title: 'Emulate',
  description: 'Sets what a tab emulates. Settings add up, and last over navigations until reset.',
  inputSchema: {
    type: 'object',
    properties: {
      width: SIDE,
      height: SIDE,
      device: { ...NAME, description: 'With touch: phone, tablet, "Pixel 5". Or desktop.' },
      colorScheme: { type: 'string', enum: ['light', 'dark'] },
      reducedMotion: { type: 'boolean' },
      locale: NAME,
      timezone: NAME,
      geolocation: { ...NAME, description: 'latitude,longitude' },
      network: { type: 'string', enum: ['online', 'offline', 'slow', 'very-slow'] },
      reset: { type: 'boolean' },
    },
  },
  annotations: { destructiveHint: false },
  scope: 'tab',
  needs: 'act',
  route: { id: 'emulate', path: 'emulate' },
  repairInput: repairEmulationInput,
  check: parseSettings,
  async handler({ device, reset = false, ...input }, context) {
    const { hub, page, progress } = context;
    const { registry } = hub;
    const emulate = requireAutomation(context, 'emulate');
    const changes = { ...(device && (await settingsOfDevice(device))), ...parseSettings(input) };
    const before = baselineBeforeCall(registry, { page, frame: registry.topFrame(page) });
    const report = await emulate(changes, reset);
    await waitAfterStep(registry, page, before, {}, progress.signal);
    const output = `${describeEmulation(page.id, report, changes)}\n\n${await describePageAfterAction(context)}`;
    return { status: 'completed', output };
  },
});

/** A device brings its own size, so an earlier width and height end. */
export async function settingsOfDevice(name: string): Promise<EmulationSettings> {
  const isNone = /^\s*(desktop|none)\s*$/i.test(name);
  const device = isNone ? undefined : (await import('../page/emulation/devices.js')).findDevice(name);
  return { device, width: undefined, height: undefined };
}
