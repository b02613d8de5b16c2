// How soon a site is usable, and what pagewire adds to a run of PHP.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { connectMcp, launchChromium, textOf } from './support/harness.mjs';
import { median, medianMs, rounded } from './support/measure.mjs';

const STARTS = 3;
const WARM_UP_RUNS = 1000;
const RUNS = 1000;
const MOST_ADDED_MS = 3;
const CODE = '<?php echo 6 * 7;';
const PATIENCE = { timeout: 600_000 };

export default async function playground() {
  const mcp = await connectMcp(['--playground', '--no-open', '--wordpress', 'packaged', '--port', '0']);
  async function call(command, input) {
    const result = await mcp.call(`playground_${command}`, input, PATIENCE);
    if (result.isError) throw new Error(textOf(result));
    return JSON.parse(textOf(result));
  }
  const times = { cold: [], saved: [] };
  let trip;
  try {
    // This waits for the set-up, which is no part of the figures.
    await call('list_sites');
    for (let start = 1; start <= STARTS; start++) {
      const { url } = await call('get_website_url');
      const profile = mkdtempSync(join(tmpdir(), 'pagewire-bench-'));
      try {
        const site = await inBrowser(profile, url, times.cold, async () => {
          const [first] = (await call('list_sites')).sites;
          await call('save_in_browser', { siteId: first.siteId });
          return first;
        });
        await inBrowser(profile, site.url, times.saved, async (page) => {
          if (start === STARTS) trip = await roundTrip(page, () => call('execute_php', { ...site, code: CODE }));
        });
      } finally {
        rmSync(profile, { recursive: true, force: true, maxRetries: 10 });
      }
    }
  } finally {
    await mcp.close();
  }

  console.log(`From opening the tab to the front page, logged in (median of ${STARTS}):`);
  console.log(`  a new site, in a new profile      ${rounded(median(times.cold) / 1000)} s`);
  console.log(`  a saved site, after a restart     ${rounded(median(times.saved) / 1000)} s`);
  console.log(`${CODE} (median of ${RUNS}, after ${WARM_UP_RUNS} to warm up):`);
  console.log(`  directly in the worker            ${rounded(trip.direct)} ms`);
  console.log(`  playground_execute_php, on stdio  ${rounded(trip.whole)} ms`);
  console.log(`  added                             ${rounded(trip.whole - trip.direct)} ms (at most ${MOST_ADDED_MS})`);
  console.log('The same in a loop with no pause:');
  console.log(`  directly in the worker            ${rounded(trip.hot)} ms`);
  console.log(`  through document.modelContext     ${rounded(trip.onPage)} ms`);
}

/** Starts a browser, notes how long the tab takes to show the site, and then does `work`. */
async function inBrowser(userDataDir, url, times, work) {
  // Puppeteer would otherwise be told of every request and every message on the socket.
  const browser = await launchChromium({ userDataDir, networkEnabled: false, protocolTimeout: PATIENCE.timeout });
  try {
    const page = await browser.newPage();
    const began = performance.now();
    await page.goto(url);
    const isUsable = () => {
      const shown = document.querySelector('iframe')?.contentDocument;
      return shown?.readyState === 'complete' && shown.querySelector('#wpadminbar');
    };
    await page.waitForFunction(isUsable, { ...PATIENCE, polling: 20 });
    times.push(performance.now() - began);
    return await work(page);
  } finally {
    await browser.close();
  }
}

/** The two kinds of run take turns on the same PHP, so that both meet the same machine. */
async function roundTrip(page, execute) {
  const worker = page.workers().find((each) => each.url().endsWith('/worker.js'));
  await worker.evaluate(async () => {
    const { runtimeUrl } = await (await fetch('/playground/settings.json')).json();
    const { prototype } = (await import(`${runtimeUrl}/runtime.js`)).PHP;
    const { run } = prototype;
    prototype.run = function (options) {
      globalThis.php = this;
      prototype.run = run;
      return this.run(options);
    };
  });
  // Until then, the JavaScript and WebAssembly compilers are still at work.
  await medianMs(WARM_UP_RUNS, execute);
  const [direct, whole] = [[], []];
  while (whole.length < RUNS) {
    whole.push(
      await medianMs(1, async () => {
        if ((await execute()).text !== '42') throw new Error('PHP gave a wrong answer.');
      }),
    );
    direct.push(await worker.evaluate(runDirectly, CODE, 1));
  }
  const hot = await worker.evaluate(runDirectly, CODE, RUNS);
  const onPage = median(await page.evaluate(runOnPage, CODE, RUNS));
  return { direct: median(direct), whole: median(whole), hot, onPage };
}

/** The median of `count` runs, timed within the worker. */
async function runDirectly(code, count) {
  const times = [];
  while (times.length < count) {
    const began = performance.now();
    await globalThis.php.run({ code });
    times.push(performance.now() - began);
  }
  return times.sort((a, b) => a - b)[count >> 1];
}

async function runOnPage(code, count) {
  const tool = (await document.modelContext.getTools()).find(({ name }) => name === 'playground_execute_php');
  const siteId = new URL(location.href).searchParams.get('site');
  const times = [];
  while (times.length < count) {
    const began = performance.now();
    await document.modelContext.executeTool(tool, { siteId, code });
    times.push(performance.now() - began);
  }
  return times;
}
