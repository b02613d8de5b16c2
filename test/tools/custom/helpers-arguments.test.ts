import { expect, test } from 'vitest';
import { HELPERS } from '../../../src/tools/custom/helpers/index.js';

// A helper that got past its arguments would fail on the empty call, with another message.
test.each([
  ['gotoUrl', [], 'url must be a string.'],
  ['click', [5], 'The target must be a CSS selector, or a node with a backendNodeId.'],
  ['click', [{ backendNodeId: '7' }], 'backendNodeId must be a positive integer.'],
  ['click', [{ backendNodeId: 0 }], 'backendNodeId must be a positive integer.'],
  ['click', ['a', []], 'options must be an object.'],
  ['click', ['a', { force: true }], 'unknown option: force. It takes button, clickCount, timeoutSec.'],
  ['click', ['a', { clickCount: 1.5 }], 'clickCount must be a positive integer.'],
  ['click', ['a', { button: null, timeoutSec: -1 }], 'timeoutSec must not be negative.'],
  ['fillInput', ['a', '', { clearFirst: 1 }], 'clearFirst must be true or false.'],
  ['pressKey', ['a', 'Shift'], 'modifiers must be an array, an object or a number.'],
  ['pressKey', ['a', 16], 'modifiers as bits go from 0 to 15.'],
  ['scroll', [0, 0, null, '1'], 'dx must be a finite number.'],
  ['uploadFile', ['a', 5], 'The paths must be an array.'],
  ['uploadFile', ['a', [5]], 'A path must be a string.'],
  ['waitForElement', ['a', { state: 'gone' }], 'state must be one of attached, detached, visible, hidden.'],
  ['waitForNetworkIdle', ['1'], 'idleSec must be a finite number.'],
  ['waitForEvent', [1, ' '], 'method must name an event.'],
  ['switchTab', [{}], 'targetId must be a string.'],
  ['closeTab', [5], 'targetId must be a string.'],
  ['cdp', ['Page.enable', []], 'params must be an object.'],
])('%s with %j names the argument and what it has to be', async (name, args, message) => {
  await expect(async () => HELPERS.get(name)({}, args)).rejects.toThrow(new Error(message));
});
