// What the extension's worker refuses by itself, whatever pagewire asks for.
import { describe, expect, test } from 'vitest';
import { CdpFilter } from '../../../src/apps/extension/worker/cdp-filter.js';

const [SHOP, BANK] = ['https://shop.test', 'https://bank.test'];

/** The filter of a tab that shows the shop, with a frame of the bank in the same process if `hasBankFrame`. */
function tabWith(mayDebug, { hasBankFrame = false } = {}) {
  const ownCommands = [];
  const filter = new CdpFilter({ allows: (url) => url.startsWith(`${SHOP}/`), mayDebug }, async (_, method, params) => {
    ownCommands.push([method, params.requestId]);
    return {};
  });
  const event = (method, params) => filter.filterEvent(undefined, method, params);
  event('Page.frameNavigated', { frame: { id: 'top', url: `${SHOP}/` } });
  if (hasBankFrame) event('Page.frameNavigated', { frame: { id: 'bank', parentId: 'top', url: `${BANK}/` } });
  const started = (requestId, url, frameId) => ({
    requestId,
    frameId,
    type: 'Fetch',
    resourceType: 'Fetch',
    documentURL: `${SHOP}/`,
    initiator: { type: 'script' },
    request: { method: 'GET', url, headers: {} },
  });
  return {
    event,
    ownCommands,
    maySend(method, params) {
      try {
        filter.assertMaySend(undefined, method, params);
        return true;
      } catch {
        return false;
      }
    },
    body: (requestId, reply) => filter.filterReply(undefined, 'Network.getResponseBody', { requestId }, reply),
    pause: (requestId, url, frameId = 'top') => event('Fetch.requestPaused', started(requestId, url, frameId)),
    request(requestId, url, status, frameId = 'top') {
      event('Network.requestWillBeSent', started(requestId, url, frameId));
      event('Network.responseReceived', { requestId, frameId, type: 'Fetch', response: { url, status, headers: {} } });
    },
  };
}

describe.each([false, true])('with the switch for debugging %s', (mayDebug) => {
  test('the commands for debugging pass only with it, and those for cookies never', () => {
    const { maySend } = tabWith(mayDebug);
    for (const method of ['Audits.enable', 'Network.setCacheDisabled', 'Network.setBypassServiceWorker'])
      expect(maySend(method, {})).toBe(mayDebug);
    expect(maySend('Fetch.enable', { patterns: [{ urlPattern: '*' }] })).toBe(mayDebug);
    expect(maySend('Fetch.enable', {})).toBe(mayDebug);
    expect(maySend('Fetch.enable', { patterns: [{ resourceType: 'Document' }] })).toBe(true);
    for (const method of ['Network.getCookies', 'Network.setCookie', 'Storage.getCookies', 'Debugger.pause'])
      expect(maySend(method, {})).toBe(false);
  });

  test('a body is given only for a request of an allowed frame to an allowed site', () => {
    const { request, maySend } = tabWith(mayDebug, { hasBankFrame: true });
    request('failed', `${SHOP}/a`, 422);
    request('fine', `${SHOP}/a`, 200);
    request('to the bank', `${BANK}/a`, 422);
    request('of the bank', `${SHOP}/a`, 422, 'bank');
    request('redirected', `${SHOP}/a`, 422);
    request('redirected', `${BANK}/a`, 422);
    const ids = ['failed', 'fine', 'to the bank', 'of the bank', 'redirected', 'unknown'];
    const readable = (method) => ids.filter((requestId) => maySend(method, { requestId }));
    for (const method of ['Network.getResponseBody', 'Network.streamResourceContent'])
      expect(readable(method)).toEqual(mayDebug ? ['failed', 'fine'] : ['failed']);
    expect(readable('Network.getRequestPostData')).toEqual(mayDebug ? ['failed', 'fine'] : []);
  });

  test('only such a request is shown or answered while it is paused, and the others go on', () => {
    const { pause, maySend, ownCommands } = tabWith(mayDebug, { hasBankFrame: true });
    const shown = [
      pause('own', `${SHOP}/a`),
      pause('to the bank', `${BANK}/a`),
      pause('of the bank', `${SHOP}/a`, 'bank'),
    ];
    expect(shown.map(Boolean)).toEqual([mayDebug, false, false]);
    const continued = [...(mayDebug ? [] : ['own']), 'to the bank', 'of the bank'];
    expect(ownCommands).toEqual(continued.map((id) => ['Fetch.continueRequest', id]));
    const answer = (requestId, name) => maySend('Fetch.fulfillRequest', { requestId, responseHeaders: [{ name }] });
    expect([answer('own', 'content-type'), answer('to the bank', 'content-type')]).toEqual([mayDebug, false]);
    pause('again', `${SHOP}/a`);
    expect(answer('again', 'set-cookie')).toBe(false);
  });

  test("a socket's messages pass only with it, masked, and never from a process that has a frame which is not allowed", () => {
    function messageOf(url, options) {
      const { event } = tabWith(mayDebug, options);
      event('Network.webSocketCreated', { requestId: '1', url });
      const response = { opcode: 1, payloadData: '{"tea":"Sencha","token":"k3y-of-the-app"}' };
      return event('Network.webSocketFrameSent', { requestId: '1', response })?.response.payloadData;
    }
    expect(messageOf('wss://shop.test/live')).toBe(mayDebug ? '{"tea":"Sencha","token":"(not logged)"}' : undefined);
    expect(messageOf('wss://bank.test/live')).toBeUndefined();
    expect(messageOf('wss://shop.test/live', { hasBankFrame: true })).toBeUndefined();
  });
});

test('a body in base64 is masked if it is text, and is otherwise unchanged', async () => {
  const { request, body } = tabWith(true);
  request('1', `${SHOP}/a`, 200);
  const through = async (bytes) => {
    const reply = await body('1', { body: bytes.toString('base64'), base64Encoded: true });
    return Buffer.from(reply.body, 'base64');
  };
  expect(`${await through(Buffer.from('{"tea":"玉露","password":"grüner-tee"}'))}`).toBe(
    '{"tea":"玉露","password":"(not logged)"}',
  );
  const binary = Buffer.from([0xff, 0xd8, 0, 0x80]);
  expect(await through(binary)).toEqual(binary);
});
