import fc from 'fast-check';
import { expect, test } from 'vitest';
import { createLongPollChannel } from '../../src/injected/serving/long-poll-channel.js';
import { createBatchReader, takeMessageBatch } from '../../src/protocol/batches.js';

const messages = fc.array(fc.json(), { minLength: 1 });

test('however a batch is cut, its messages come out whole and in order', () => {
  fc.assert(
    fc.property(messages, fc.array(fc.nat(200)), (sent, sizes) => {
      let batch = takeMessageBatch([...sent]);
      const read = createBatchReader();
      const received = [...sizes, Infinity].flatMap((size) => {
        const piece = batch.slice(0, size);
        batch = batch.slice(size);
        return read(piece);
      });
      expect(received).toEqual(sent);
    }),
  );
});

test('in any order of messages and exchanges, a mailbox loses nothing and keeps the order', () =>
  fc.assert(
    fc.asyncProperty(
      fc.array(fc.constantFrom('short', 'long', 'exchange', 'exchange', 'release', 'turn')),
      async (steps) => {
        const mailbox = createLongPollChannel();
        const [sent, replies] = [[], []];
        const send = (size) => mailbox.send(sent[sent.push(`${sent.length}${'😀'.repeat(size)}`) - 1]);
        const actions = {
          short: () => send(1),
          long: () => send(70_000),
          exchange: () => replies.push(mailbox.exchange('')),
          release: () => mailbox.release(),
        };
        for (const step of [...steps, 'exchange', 'release']) {
          if (step === 'turn') await new Promise(setImmediate);
          else actions[step]();
        }
        const pieces = await Promise.all(replies);
        expect(pieces.filter((piece) => /\p{Surrogate}/u.test(piece))).toEqual([]);
        expect(pieces.flatMap(createBatchReader())).toEqual(sent);
      },
    ),
    { numRuns: 50 },
  ));
