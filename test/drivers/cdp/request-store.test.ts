import fc from 'fast-check';
import { afterAll, expect, test, vi } from 'vitest';
import { Exchange, RecordedRequest } from '../../../src/drivers/cdp/requests/recorded-request.js';
import { RequestStore } from '../../../src/drivers/cdp/requests/request-store.js';

vi.hoisted(() => {
  const limits = { MAX_LOGGED_REQUESTS: 3, MAX_KEPT_FAILURES: 2, MAX_KEPT_MESSAGES: 2, MAX_KEPT_PAYLOADS_LENGTH: 20 };
  for (const [name, value] of Object.entries(limits)) vi.stubEnv(`PAGEWIRE_TEST_${name}`, `${value}`);
});
afterAll(() => vi.unstubAllEnvs());

const event = fc.record({
  kind: fc.constantFrom('fetch', 'script', 'failure', 'body', 'message'),
  index: fc.nat(),
  text: fc.string({ maxLength: 12 }),
});

test('after any events the store is within its bounds, and has counted all that it dropped', () => {
  fc.assert(
    fc.property(fc.array(event, { maxLength: 60, size: 'max' }), (events) => {
      const store = new RequestStore();
      const all = [];
      let messageCount = 0;
      for (const { kind, index, text } of events) {
        const chosen = all[index % all.length];
        if (kind === 'fetch' || kind === 'script') {
          all.push(
            new RecordedRequest({ type: kind, method: 'GET', url: '', documents: [], exchange: new Exchange() }),
          );
          store.add(all.at(-1));
        } else if (chosen && kind === 'failure') store.addFailure(chosen);
        else if (chosen && kind === 'body') store.keepBodies(chosen, { response: { text } });
        else if (chosen && !chosen.isStatic) {
          store.keepMessage(chosen, { payload: { text } });
          messageCount++;
        }
      }
      const sum = (count) => all.reduce((total, request) => total + count(request), 0);
      expect(store.requests().length).toBeLessThanOrEqual(6);
      expect(store.failures().length).toBeLessThanOrEqual(2);
      expect(store.requests().length + store.dropped.requests + store.dropped.staticFiles).toBe(all.length);
      expect(sum(({ keptLength }) => keptLength)).toBeLessThanOrEqual(20);
      expect(sum(({ messages, droppedMessages }) => messages.length + droppedMessages)).toBe(messageCount);
    }),
    { seed: Number(process.env.SEED ?? 1), numRuns: 300 },
  );
});
