import fc from 'fast-check';
import { strToU8, unzipSync, zipSync } from 'fflate';
import { expect, test } from 'vitest';
import { findAddonInZip } from '../../../src/apps/playground/sites/addon-archive.js';
import { readNormalizedZip, unzipSite } from '../../../src/protocol/playground/site-archive.js';
import { readZip, writeZip } from '../../../src/protocol/playground/zip.js';

const contentsOf = (entries) => new Map([...entries].map(([path, { bytes }]) => [path, bytes]));

test('a zip with any byte changed, or cut short anywhere, is refused or gives the same files', () => {
  const files = fc.uniqueArray(fc.tuple(fc.stringMatching(/^[a-z/]{1,6}$/), fc.uint8Array({ maxLength: 60 })), {
    minLength: 1,
    maxLength: 3,
    selector: ([path]) => path,
  });
  const run = fc.property(files, fc.constantFrom(0, 3), fc.integer({ min: 1, max: 255 }), (files, level, flip) => {
    const zip = writeZip(new Map(files.map(([path, bytes]) => [path, { bytes }])), level);
    for (const at of zip.keys()) {
      expect(() => readZip(zip.subarray(0, at))).toThrow('not a zip');
      let read;
      try {
        read = readZip(zip.with(at, zip[at] ^ flip));
      } catch ({ message }) {
        expect(message).toMatch(/is damaged|more than the limit|has a password/);
      }
      if (read) expect(contentsOf(read)).toEqual(new Map(files));
    }
  });
  fc.assert(run, { numRuns: 20 });
});

test("a time is also there for tools that read only the header's own, and one that no zip can hold does no harm", () => {
  const times = { early: -5000, usual: Date.UTC(2020, 1, 2, 3, 4, 6), late: 2 ** 50 };
  const zip = writeZip(
    new Map(Object.entries(times).map(([path, changedAt]) => [path, { bytes: strToU8(''), changedAt }])),
    0,
  );
  expect([...readZip(zip).values()].map(({ changedAt }) => changedAt)).toEqual([0, times.usual, (2 ** 32 - 1) * 1000]);
  const own = {};
  unzipSync(zip, { filter: ({ name, mtime }) => void Object.assign(own, { [name]: +mtime }) });
  expect(own.usual).toBe(times.usual);
});

test('a release that was packed read-only, or in a later time zone, can be installed and compiled', () => {
  const packed = { os: 3, attrs: 0o100444 << 16, mtime: Date.now() + 3_600_000 };
  const { files } = unzipSite(zipSync({ 'wp-settings.php': [strToU8(''), packed] }));
  expect([...files.values()]).toEqual([{ content: strToU8(''), mode: 0o644 }]);
});

test('one that would fail halfway through is refused first', () => {
  const [header, empty] = [strToU8('<?php /* Plugin Name: Tea */'), strToU8('')];
  const clash = { 'tea/a': empty, 'tea/a/b/c': empty };
  expect(() => findAddonInZip(readNormalizedZip(zipSync({ 'tea/tea.php': header, ...clash })), '')).toThrow(
    'tea/a both as a file',
  );
  expect(() => unzipSite(zipSync({ 'wp-settings.php': empty, ...clash }))).toThrow('tea/a both as a file');
});

test('a zip64, as another tool writes it with data descriptors, is read', () => {
  const zip = Buffer.from(
    'UEsDBC0ACAAIAMZtn10AAAAA//////////8BABQAYQEAEAAAAAAAAAAAAAAAAAAAAAAAK0lNVCihIgYAUEsHCNOopEwJAAAAAAAAAFAAAAAAAAAAUEsDBC0ACAAAAMZtn10AAAAA//////////8BABQAYgEAEAADAAAAAAAAAAMAAAAAAAAAY3VwUEsHCORQnbcDAAAAAAAAAAMAAAAAAAAAUEsBAgADLQAIAAgAxm2fXdOopEz//////////wEAFAAAAAAAAAAAAKSBAAAAAGEBABAAUAAAAAAAAAAJAAAAAAAAAFBLAQIAAy0ACAAAAMZtn13kUJ23//////////8BABQAAAAAAAAAAACkgVQAAABiAQAQAAMAAAAAAAAAAwAAAAAAAABQSwYGLAAAAAAAAAAtAC0AAAAAAAAAAAACAAAAAAAAAAIAAAAAAAAAhgAAAAAAAACiAAAAAAAAAFBLBgcAAAAAKAEAAAAAAAABAAAAUEsFBv////////////////////8AAA==',
    'base64',
  );
  expect(Object.fromEntries(contentsOf(readZip(zip)))).toEqual({ a: strToU8('tea '.repeat(20)), b: strToU8('cup') });
});

test('a stored file takes no more memory than the size that was counted for it', () => {
  const zip = Buffer.from(zipSync({ big: new Uint8Array(2 ** 20) }, { level: 0 }));
  zip.writeUInt32LE(10, zip.lastIndexOf('PK\x01\x02') + 24);
  expect(() => readZip(zip)).toThrow('does not match its checksum');
  expect(readZip(zip, { skipChecksums: true }).get('big').bytes).toHaveLength(10);
});
