// Two browsers behind one `pagewire serve --cdp`, one of which is killed while calls are under way in both.
import { launchChromium, startServe, startSite } from './support/harness.mjs';
import { assertClean, audit } from './support/ledger.mjs';

const TABS_PER_BROWSER = 4;
const CLIENTS_PER_TAB = 2;
const CALLS_PER_CLIENT = 60;
const MOST_MS = 60_000;

// Each run is reported to the site, whose record outlives the browser.
const PAGE = `<script>
  const tab = Number(location.search.slice(1));
  document.modelContext.registerTool({ name: 'stamp', description: 'Stamp', async execute({ id }) {
    await fetch('/ran?' + JSON.stringify([id, tab]));
    return { id, tab };
  } });
</script>`;

export default async function twoBrowsers() {
  const site = await startSite();
  const browsers = [await launchChromium({ webmcp: true }), await launchChromium({ webmcp: true })];
  let server;
  try {
    const url = site.page(PAGE);
    for (let tab = 0; tab < 2 * TABS_PER_BROWSER; tab++)
      await (await browsers[tab % 2].newPage()).goto(`${url}?${tab}`);
    const flags = browsers.flatMap((browser) => ['--cdp', browser.wsEndpoint()]);
    server = await startServe(flags, { browserFlags: [] });
    await measure(site, server, () => browsers[1].process().kill('SIGKILL'));
    const { tools } = await server.open(`${url}?0`);
    if (tools?.length !== 1) throw new Error('A new page did not open in the browser that is left.');
  } finally {
    await server?.close();
    await Promise.all(browsers.map((browser) => browser.close()));
    site.close();
  }
}

async function measure(site, server, killSecond) {
  const tools = await server.tools();
  if (tools.length !== 2 * TABS_PER_BROWSER) throw new Error(`Only ${tools.length} tabs are listed.`);
  const [calls, runs] = [[], []];
  const killAfter = (tools.length * CLIENTS_PER_TAB * CALLS_PER_CLIENT) / 3;
  let killedAt;
  site.routes.set('/ran', (request, response) => {
    const [id, tab] = JSON.parse(decodeURIComponent(request.url.split('?')[1]));
    if (runs.push({ id, tab }) >= killAfter && tab % 2 && !killedAt) {
      killedAt = performance.now();
      return killSecond();
    }
    response.end();
  });

  const deadline = performance.now() + MOST_MS;
  async function client({ tool_ref, source }) {
    const tab = Number(new URL(source.page_url).search.slice(1));
    for (let turn = 0; turn < CALLS_PER_CLIENT && performance.now() < deadline; turn++) {
      const call = { id: calls.length, tab };
      calls.push(call);
      const { status, body } = await server.request('POST', '/webmcp/invoke', { tool_ref, input: { id: call.id } });
      const excused = tab % 2 && killedAt && [404, 504].includes(status);
      Object.assign(call, { status, answer: body.output, excused, endedAt: performance.now() });
    }
  }
  await Promise.all(tools.flatMap((tool) => Array.from({ length: CLIENTS_PER_TAB }, () => client(tool))));

  const row = (parity) => {
    const count = (wanted) => calls.filter(({ tab, status }) => tab % 2 === parity && status === wanted).length;
    return { completed: count(200), outcome_unknown: count(504), stale: count(404) };
  };
  console.table({ 'browser that stays': row(0), 'browser that is killed': row(1) });
  const cutOff = calls.filter(({ status }) => status === 504);
  if (!cutOff.length) throw new Error('No call was under way when the browser ended.');
  console.log(
    `calls that were cut off settled within ${Math.ceil(Math.max(...cutOff.map(({ endedAt }) => endedAt)) - killedAt)} ms`,
  );
  assertClean(audit(calls, runs));
  const ranThoughStale = calls.filter(({ id, status }) => status === 404 && runs.some((run) => run.id === id));
  if (ranThoughStale.length) throw new Error('A call ran although its answer was 404.');
  if ((await server.tools()).length !== TABS_PER_BROWSER)
    throw new Error("The ended browser's tools are still listed.");
}
