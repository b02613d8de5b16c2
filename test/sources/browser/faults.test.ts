import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { afterAll, describe, expect, onTestFinished, test } from 'vitest';
import { native, tool } from '../../support/pages.js';
import { BIN, BROWSER_FLAGS, connectMcp, PLAIN_BROWSER_FLAGS } from '../../support/pagewire.js';
import { processesUsing } from '../../support/processes.js';
import { startSite } from '../../support/site.js';
import { temporaryFolder } from '../../support/temporary-folder.js';

const site = await startSite();
afterAll(site.close);

/** A page whose tool `hang` tells the site each time it runs, and never answers. */
function hangingPage() {
  const page = { runs: 0 };
  const report = site.page((_, response) => response.end(String(++page.runs)));
  page.url = site.page(native(tool('hang', `() => new Promise(() => fetch('${report}'))`), tool('ping')));
  return page;
}

async function midCall(browserFlags) {
  const folder = temporaryFolder();
  const page = hangingPage();
  const mcp = await connectMcp([page.url], { env: { TMPDIR: folder }, browserFlags });
  onTestFinished(mcp.close);
  const answer = mcp.text('hang');
  await expect.poll(() => page.runs).toBe(1);
  return { folder, page, mcp, answer };
}

async function expectNothingLeft(folder) {
  await expect.poll(() => processesUsing(folder)).toEqual([]);
  await expect.poll(() => readdirSync(folder)).toEqual([]);
}

describe.runIf(process.platform === 'linux')('in the middle of a call', () => {
  test('the tab crashes', async () => {
    const { folder, page, mcp, answer } = await midCall();
    for (const { pid, type } of processesUsing(folder)) if (type === 'renderer') process.kill(pid, 'SIGKILL');
    expect(await answer).toMatch(/^outcome_unknown: The tab crashed/);
    expect(await mcp.names()).toEqual([]);
    await mcp.open(page.url);
    expect(await mcp.text('ping')).toBe('ping ran');
    expect(page.runs).toBe(1);
  });

  test('every renderer dies just as a page is opened, the one that was kept for the next tab too', async () => {
    // The tests' usual flags turn the spare renderer off.
    const { folder, page, mcp } = await midCall(PLAIN_BROWSER_FLAGS);
    const renderers = () => processesUsing(folder).filter(({ type }) => type === 'renderer');
    for (let round = 0; round < 3; round++) {
      await expect.poll(() => renderers().length).toBeGreaterThan(1);
      for (const { pid } of renderers()) process.kill(pid, 'SIGKILL');
      expect((await mcp.open(page.url)).structuredContent).toMatchObject({ url: page.url, tools: { length: 2 } });
    }
  });

  test('the browser dies, and the next page gets a new one', async () => {
    const { folder, page, mcp, answer } = await midCall();
    for (const { pid, type } of processesUsing(folder)) if (!type) process.kill(pid, 'SIGKILL');
    expect(await answer).toMatch(/^outcome_unknown/);
    expect(await mcp.names()).toEqual([]);
    await mcp.open(page.url);
    expect(await mcp.text('ping')).toBe('ping ran');
    expect(page.runs).toBe(1);
    await mcp.close();
    await expectNothingLeft(folder);
  });

  test.each(['SIGINT', 'SIGTERM', 'SIGHUP'])('pagewire gets %s', async (signal) => {
    const { folder, mcp, answer } = await midCall();
    process.kill(mcp.pid, signal);
    expect(await answer).toMatch(/^outcome_unknown/);
    await expectNothingLeft(folder);
  });

  test('pagewire is killed: its browser ends, and the next run removes the profile', async () => {
    const { folder, page, mcp, answer } = await midCall();
    process.kill(mcp.pid, 'SIGKILL');
    await expect(answer).rejects.toThrow();
    await expect.poll(() => processesUsing(folder)).toEqual([]);
    const next = await connectMcp([page.url], { env: { TMPDIR: folder } });
    expect(await next.text('ping')).toBe('ping ran');
    await next.close();
    await expectNothingLeft(folder);
  });

  test('the client vanishes', async () => {
    const folder = temporaryFolder();
    const page = hangingPage();
    const env = { ...process.env, TMPDIR: folder };
    const child = spawn(process.execPath, [BIN, 'mcp', page.url, ...BROWSER_FLAGS], { env });
    const hello = { protocolVersion: '2025-06-18', capabilities: {}, clientInfo: { name: 'test', version: '1' } };
    for (const message of [
      { id: 1, method: 'initialize', params: hello },
      { method: 'notifications/initialized' },
      { id: 2, method: 'tools/call', params: { name: 'hang' } },
    ])
      child.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
    await expect.poll(() => page.runs).toBe(1);
    for (const stream of child.stdio) stream.destroy();
    expect(await once(child, 'exit')).toEqual([0, null]);
    await expectNothingLeft(folder);
  });
});

test.runIf(process.platform === 'linux')('three restarts, each before the browser is up, leave nothing', async () => {
  const folder = temporaryFolder();
  for (let round = 0; round < 3; round++)
    await (await connectMcp([hangingPage().url], { env: { TMPDIR: folder } })).close();
  await expectNothingLeft(folder);
});
