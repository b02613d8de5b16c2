import fc from 'fast-check';
import { expect, test } from 'vitest';
import { PendingRequests } from '../../src/util/requests.js';

const steps = fc.array(fc.tuple(fc.constantFrom('send', 'send', 'resolve', 'reject', 'abort'), fc.nat()));

test('a request ends as the first thing that happens to it says, and only one that was waiting is canceled', () =>
  fc.assert(
    fc.asyncProperty(steps, async (script) => {
      const requests = new PendingRequests();
      const [asked, canceled] = [[], []];
      for (const [action, pick] of script) {
        const chosen = asked[pick % asked.length];
        if (action === 'send') {
          const each = { stop: new AbortController() };
          const request = {
            send: (id) => Object.assign(each, { id }),
            read: String,
            cancel: (id) => canceled.push(id),
          };
          each.ending = requests.send({ ...request, signal: each.stop.signal }).catch(String);
          asked.push(each);
        } else if (chosen) {
          chosen.first ??= action;
          if (action === 'abort') chosen.stop.abort(`abort ${chosen.id}`);
          else requests[action](chosen.id, `${action} ${chosen.id}`);
        }
      }
      requests.rejectAll((id) => `end ${id}`);
      for (const { id, first = 'end', ending } of asked) expect(await ending).toBe(`${first} ${id}`);
      expect(canceled.toSorted()).toEqual(asked.flatMap(({ id, first }) => (first === 'abort' ? id : [])).toSorted());
      expect(requests.size).toBe(0);
    }),
  ));
