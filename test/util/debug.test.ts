import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { CdpConnection } from '../../src/drivers/cdp/connection.js';
import { describeErrorForLog } from '../../src/util/debug.js';
import { takeListenerErrors } from '../support/listener-errors.js';

test('a listener that throws is reported, and the others still get the event', () => {
  let receive;
  const { root } = new CdpConnection({ send() {}, close() {}, listen: (onMessage) => (receive = onMessage) });
  const heard = [];
  root.on('Page.loadEventFired', ({ missing }) => missing.url);
  root.on('Page.loadEventFired', ({ timestamp }) => heard.push(timestamp));
  receive(JSON.stringify({ method: 'Page.loadEventFired', params: { timestamp: 7 } }));
  expect(heard).toEqual([7]);
  expect(takeListenerErrors()).toMatch(/Page.loadEventFired threw TypeError: .*reading 'url'.*\n.*debug.test.ts/);
});

test.each([
  ['JSON', () => JSON.parse('{"key": hunter2}')],
  ['a header', () => new Headers({ authorization: 'hunter2\nmore' })],
  ['an argument', () => Buffer.alloc('hunter2')],
  ['an address', () => new Request('https://ana:hunter2@example.com/hunter2?key=hunter2')],
  ['a thrown string', () => Promise.reject('hunter2')],
])('an error in the log does not quote %s', async (_, work) => {
  const error = await (async () => work())().catch((thrown) => thrown);
  expect(`${error}`).toContain('hunter2');
  expect(describeErrorForLog(error)).not.toContain('hunter2');
});

test('no error is dropped without core/ignore.ts', () => {
  const files = readdirSync('src', { recursive: true }).filter((file) => /\.tsx?$/.test(file));
  const drops = /catch \{|\.catch\((async )?\(\) =>|allSettled\(/;
  expect(files.filter((file) => drops.test(readFileSync(`src/${file}`, 'utf8')))).toEqual([]);
});
