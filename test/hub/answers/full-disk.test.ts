import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { writeNewFile } from '../../../src/util/node/new-file.js';
import { native, tool } from '../../support/pages.js';
import { connectMcp } from '../../support/pagewire.js';
import { startSite } from '../../support/site.js';
import { canMakeSmallDisk, smallDisk } from '../../support/small-disk.js';
import { withSaving } from '../../tools/saved/support.js';

describe.runIf(canMakeSmallDisk)('on a full disk', () => {
  let disk;
  let site;
  let mcp;
  let url;
  const at = (...path) => join(disk.root, ...path);
  const namesIn = (folder) => readdirSync(at(folder), { recursive: true }).sort();

  beforeAll(async () => {
    [disk, site] = [await smallDisk(4), await startSite()];
    const flags = ['--site-tools', join(disk.mountPoint, 'tools'), '--downloads', join(disk.mountPoint, 'downloads')];
    mcp = await connectMcp(flags, { bin: disk.bin });
    url = site.page(native(tool('fetch', '({ url }) => { location = url; }'), tool('ping')));
    await mcp.open(url);
  });
  afterAll(async () => {
    await mcp?.close();
    site?.close();
    await disk?.close();
  });

  test.each([0, 8192])('with %i bytes left, a tool is not saved, and the earlier one stays whole', async (room) => {
    const agent = withSaving(mcp, at('tools'));
    const long = [{ do: 'fill', target: 'Note', value: 'x'.repeat(20_000) }];
    disk.free();
    await agent.save('brew', url, [{ do: 'click', target: 'Brew' }]);
    const before = [namesIn('tools'), agent.stored('brew')];
    disk.fill(room);
    for (const name of ['brew', 'other'])
      expect(await agent.refusal(name, url, long)).toMatch(/Nothing was saved.*no space left.*has room/);
    expect([namesIn('tools'), agent.stored('brew')]).toEqual(before);
    disk.free();
    await agent.save('brew', url, long);
    expect(agent.stored('brew').steps).toEqual(long);
  });

  test.each([
    ['known', { 'content-length': 1_000_000 }],
    ['unknown', {}],
  ])('a download of %s size fails with the reason, and leaves nothing', async (kind, length) => {
    const headers = { 'content-disposition': `attachment; filename="${kind}.bin"`, ...length };
    const file = site.page((_, response) => response.writeHead(200, headers).end(Buffer.alloc(1_000_000)));
    async function download() {
      let told = await mcp.text('fetch', { url: file });
      await expect.poll(async () => (told += await mcp.text('ping'))).toMatch(/downloaded a file|The download of/);
      return told;
    }
    const before = namesIn('downloads');
    disk.fill(65_536);
    expect(await download()).toMatch(/failed.*downloads has only \d+ bytes free/);
    await expect.poll(() => namesIn('downloads')).toEqual(before);
    disk.free();
    expect(await download()).toContain(`downloaded a file to ${join(disk.mountPoint, 'downloads', `${kind}.bin`)}`);
    expect(readFileSync(at('downloads', `${kind}.bin`))).toHaveLength(1_000_000);
  });

  test("no part of a custom tool's screenshot is left", () => {
    disk.fill(8192);
    expect(() => writeNewFile(at('shots'), 'shot.png', Buffer.alloc(20_000))).toThrow(/no space left.*room/);
    expect(namesIn('shots')).toEqual([]);
  });
});
