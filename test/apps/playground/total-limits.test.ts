// What is each within its limit, and adds up.
import { mkdirSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { strToU8 } from 'fflate';
import { expect, test } from 'vitest';
import { SiteContents } from '../../../src/apps/playground/sites/contents.js';
import { MAX_REPORTED_HISTORY_SIZE } from '../../../src/apps/playground/take-last.js';
import { formatEmails } from '../../../src/apps/playground/tools/emails.js';
import { formatPhpLog } from '../../../src/apps/playground/tools/read-logs.js';
import { MAX_KEPT_EMAILS_SIZE, trimEmailHistory } from '../../../src/apps/playground/worker/email-history.js';
import { parsePhpError } from '../../../src/apps/playground/worker/php-errors.js';
import { MAX_SITE_FILES, MAX_SITE_SIZE } from '../../../src/protocol/playground/site-files.js';
import { MAX_MOUNT_SIZE, readMounts } from '../../../src/sources/playground/mount.js';
import { jsonByteSize } from '../../../src/util/text.js';
import { temporaryFolder } from '../../support/temporary-folder.js';

test('mounts, at the start and when they grow', () => {
  const home = temporaryFolder();
  const folders = ['a', 'b', 'c'].map((name) => join(home, name));
  const resize = (folder, size) => truncateSync(join(folder, 'video'), size);
  for (const folder of folders) {
    mkdirSync(folder);
    writeFileSync(join(folder, 'main.php'), '<?php /* Plugin Name: Tea */');
    writeFileSync(join(folder, 'video'), '');
    if (folder !== folders[2]) resize(folder, MAX_MOUNT_SIZE - 1000);
  }
  const [, , last] = readMounts(folders);
  resize(last.folder, 5000);
  expect(() => readMounts(folders)).toThrow('the mounts together hold more');
  expect(() => last.changesSince('')).toThrow('the mounts together hold more');
  resize(last.folder, 10);
  expect(last.changesSince('')).toBeDefined();
});

test('the files of a site', () => {
  const third = { content: new Uint8Array(Math.floor(MAX_SITE_SIZE / 3) + 1) };
  const changes = (entries) => new Map(Object.entries(entries));
  const site = new SiteContents({}, changes({ '/a': third }), false);
  site.apply({ changes: changes({ '/a': third, '/b': third }), attributes: changes({ '/a': { mode: 0 } }) });
  expect(site.checkLimits(changes({ '/c': third }))).toContain('over the limit');
  expect(site.checkLimits(changes({ '/a': null, '/b': third, '/c': third }))).toBeUndefined();
  const folders = Array.from({ length: MAX_SITE_FILES - 1 }, (_, index) => [`/${index}`, { content: 'folder' }]);
  expect(site.checkLimits(new Map(folders))).toContain('over the limit');
  const savedEarlier = new SiteContents({}, changes({ '/a': third, '/b': third, '/c': third }), true);
  expect(savedEarlier.checkLimits(changes({ '/d': third }))).toBeUndefined();
});

test('emails, as they are kept and as they are listed', async () => {
  const large = new ArrayBuffer(MAX_KEPT_EMAILS_SIZE / 4);
  expect(trimEmailHistory(Array(200).fill(large))).toHaveLength(4);
  const sent = Array.from(
    { length: 30 },
    (_, index) => `Subject: ${index}\r\n\r\n${'x'.repeat(index < 29 ? 1e5 : 3e6)}`,
  );
  const { emails, message } = await formatEmails(sent.map((text) => strToU8(text).buffer));
  expect(jsonByteSize(emails)).toBeLessThan(MAX_REPORTED_HISTORY_SIZE);
  expect([emails.at(-1).subject, message]).toEqual([
    '29',
    `${30 - emails.length} earlier emails are left out, for their size.`,
  ]);
});

test('a huge entry neither fills the log nor stops its reading', () => {
  const long = 'x'.repeat(1e6);
  for (const line of [`PHP Warning:  a in /${long} on line 1`, `PHP W${long}:  a`])
    expect(jsonByteSize(parsePhpError(line))).toBeLessThan(3000);
  const entry = (number, request) => ({ level: 'Log', message: `${number}`, time: 0, number, request });
  expect(formatPhpLog([entry(1, 'X'.repeat(30_000)), entry(2, 'GET /')], 0).next).toBe(1);
});
