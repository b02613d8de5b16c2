import { expect, test } from 'vitest';
import { native, tool } from '../../support/pages.js';
import { sharedBridge } from '../../support/shared-bridge.js';

const bridge = sharedBridge();
const code = (body) => `'${bridge.site.page({ type: 'text/javascript', body })}'`;
const hear = (port) => `new Promise((done) => { ${port}.onmessage = ({ data }) => done(data); })`;

test.each([
  ['a worker', () => hear(`new Worker(${code(`postMessage('ran')`)})`)],
  [
    "a worker's worker",
    () => hear(`new Worker(${code(`${hear(`new Worker(${code(`postMessage('ran')`)})`)}.then(postMessage)`)})`),
  ],
  [
    'a shared worker',
    () => hear(`new SharedWorker(${code(`onconnect = ({ ports }) => ports[0].postMessage('ran')`)}).port`),
  ],
  ['a worklet', () => `new OfflineAudioContext(1, 1, 44100).audioWorklet.addModule(${code('')}).then(() => 'ran')`],
])('%s runs in a page that pagewire watches', async (_, start) => {
  await bridge.visit(native(tool('work', `() => ${start()}`)));
  expect(await bridge.said('work')).toBe('ran');
});
