import { expect, test } from 'vitest';
import { CdpConnection } from '../../../src/drivers/cdp/connection.js';

test('a reply listener that throws fails its own command, and no other', async () => {
  let deliver;
  const sent = [];
  const { root } = new CdpConnection({
    send: (text) => sent.push(JSON.parse(text)),
    listen: (onMessage) => (deliver = onMessage),
  });
  const failing = root.send('Browser.getVersion', undefined, () => {
    throw new Error('A new shape');
  });
  const other = root.send('Browser.getVersion');
  for (const { id } of sent) deliver(JSON.stringify({ id, result: { id } }));
  await expect(failing).rejects.toThrow('A new shape');
  expect(await other).toEqual({ id: sent[1].id });
});
