import fc from 'fast-check';
import { expect, test } from 'vitest';
import { ChannelMultiplexer } from '../../src/protocol/multiplexer.js';

function record(channel) {
  const heard = [];
  for (const type of ['message', 'close']) channel.addEventListener(type, ({ data }) => heard.push(data ?? null));
  return heard;
}

const step = fc.record({
  side: fc.nat(1),
  number: fc.nat(3),
  text: fc.option(fc.oneof(fc.string({ unit: 'binary', minLength: 1 }), fc.constantFrom(' ', '1 ', '2 x', '\n'))),
});

test('each channel gets its own messages in order, one close, and nothing after it', () => {
  fc.assert(
    fc.property(fc.array(step, { maxLength: 40 }), (steps) => {
      const sides = [0, 1].map((side) => new ChannelMultiplexer((packet) => sides[1 - side].receive(packet)));
      const ends = sides.map((side) => [0, 1, 2, 3].map((number) => side.open(number)));
      const heard = ends.map((channels) => channels.map(record));
      const expected = ends.map((channels) => channels.map(() => []));
      for (const { side, number, text } of steps) {
        if (text === null) ends[side][number].close();
        else ends[side][number].send(text);
        if (expected[0][number].includes(null)) continue;
        expected[1 - side][number].push(text);
        if (text === null) expected[side][number].push(null);
      }
      expect(heard).toEqual(expected);
      for (const side of sides) side.endAll();
      for (const events of heard.flat()) expect(events.indexOf(null)).toBe(events.length - 1);
    }),
  );
});

test("a page's packets open no channel, and reach only the one that they name", () => {
  const packet = fc.oneof(
    fc.string(),
    fc.tuple(fc.integer({ min: -2, max: 3 }), fc.string()).map((parts) => parts.join(' ')),
  );
  fc.assert(
    fc.property(packet, (text) => {
      const channels = new ChannelMultiplexer(() => {});
      const heard = record(channels.open(1));
      channels.receive(text);
      expect(heard).toEqual(/^0*1 /.test(text) ? [text.replace(/^0*1 /, '') || null] : []);
      expect(channels.size).toBeLessThan(2);
    }),
  );
});
