// Steps and readings beside a Playwright script that knows the page, and beside Chrome DevTools MCP. Each is timed until
// its caller has the result. Then pagewire alone, on a page and a text that are ten times as large.
import { createRequire } from 'node:module';
import { installDevtoolsMcp, PEER, startPeer } from './support/devtools-mcp.mjs';
import { CHROMIUM, connectMcp, OFFLINE_FLAGS, startSite, textOf } from './support/harness.mjs';
import { median, rounded } from './support/measure.mjs';
import { installPeer } from './support/peer.mjs';

const ROUNDS = 7;
const GROWTH_ROUNDS = 3;
const SCRIPT = 'Playwright script';
const LABELS = Array.from({ length: 10 }, (_, index) => `Line ${index + 1} of the address`);

const repeat = (count, html) => Array.from({ length: count }, (_, index) => html(index)).join('');
const ORDER_BUTTON = `<button onclick="this.nextSibling.textContent = 'Order placed'">Order</button><output></output>`;
/** A row has six elements. */
const stockTable = (elements) =>
  `<table>${repeat(elements / 6, (row) => `<tr><td>${row}<td><a href="/item/${row}">Item ${row}</a><td>Shelf ${row % 40}<td>${row % 9} left`)}</table>`;

function createMeasures(site) {
  const receipt = site.page('<h1>Your receipt</h1>');
  const small = site.page(`${ORDER_BUTTON}<a href="${receipt}">Receipt</a>`);
  const large = site.page(ORDER_BUTTON + stockTable(10_000));
  const fields = LABELS.map((label, index) => `<div><label>${label} <input name="line${index}"></label></div>`);
  const form = site.page(`<form action="${receipt}">${fields.join('')}<button>Pay</button></form>`);
  const click = (name, url, target, result, aims) => ({
    name,
    url,
    result,
    aims,
    run: (side) => side.click(target, result),
  });
  return [
    click('A click, and its result', small, 'Order', 'Order placed', [1, 0.3]),
    click('The same among 10,000 elements', large, 'Order', 'Order placed', [1.25, 0.3]),
    {
      name: 'Ten fields, sent, and the next page',
      url: form,
      result: 'Your receipt',
      aims: [1, 0.35],
      run: (side) => side.send('Pay', 'Your receipt'),
    },
    click('A link, and the next page', small, 'Receipt', 'Your receipt', [1, 0.7]),
    { name: 'Reading 10,000 elements', url: large, result: 'Item 7', aims: [0.3, 0.25], run: (side) => side.read() },
  ];
}

async function startPagewire(site) {
  const server = await connectMcp();
  const call = async (name, input) => textOf(await server.call(name, input));
  const act = (steps) => call('webmcp_act', { steps });
  await server.open(site.page(''));
  return {
    act,
    visit: (to) => call('webmcp_navigate', { to }),
    read: () => call('webmcp_read_page', {}),
    click: (target) => act([{ do: 'click', target }]),
    send: (target) =>
      act([...LABELS.map((label) => ({ do: 'fill', target: label, value: 'x' })), { do: 'click', target }]),
    close: () => server.close(),
  };
}

async function startScript() {
  const { chromium } = createRequire(import.meta.url)(installPeer('playwright-core', '1.66.1'));
  const browser = await chromium.launch({ executablePath: CHROMIUM, args: OFFLINE_FLAGS });
  const page = await browser.newPage();
  async function click(target, result) {
    await page.getByText(target, { exact: true }).click();
    return page.getByText(result).textContent();
  }
  return {
    click,
    visit: (url) => page.goto(url),
    read: () => page.locator('body').ariaSnapshot(),
    async send(target, result) {
      for (const label of LABELS) await page.getByLabel(label).fill('x');
      return click(target, result);
    },
    close: () => browser.close(),
  };
}

/** The peer needs a snapshot for its ids. The first one of each page is not timed, as pagewire's is not. */
async function startDevtools() {
  const server = await startPeer(installDevtoolsMcp());
  let snapshot = '';
  const look = async (name, input) => {
    snapshot = textOf(await server.call(name, input));
    return snapshot;
  };
  const idOf = (name) => snapshot.match(new RegExp(`uid=(\\S+) (button|link|textbox) "${name}\\s*"`))[1];
  const click = (target) => look('click', { uid: idOf(target), includeSnapshot: true });
  return {
    click,
    visit: (url) => server.call('navigate_page', { url }).then(() => look('take_snapshot')),
    read: () => look('take_snapshot'),
    async send(target) {
      await server.call('fill_form', { elements: LABELS.map((label) => ({ uid: idOf(label), value: 'x' })) });
      return click(target);
    },
    close: () => server.close(),
  };
}

async function time(side, { name, url, result, run }) {
  await side.visit(url);
  const began = performance.now();
  const text = await run(side);
  const ms = performance.now() - began;
  if (!text.includes(result)) throw new Error(`${name}: the answer lacks "${result}": ${text.slice(0, 500)}`);
  return ms;
}

/** The median times of each case, in alternating rounds after one that is not counted. */
async function medians(rounds, cases) {
  const times = cases.map(() => []);
  for (let round = 0; round <= rounds; round++)
    for (const [index, [side, measure]] of cases.entries()) times[index].push(await time(side, measure));
  return times.map((each) => median(each.slice(1)));
}

async function besideOthers(site, pagewire) {
  const others = [];
  try {
    others.push(await startScript());
    others.push(await startDevtools());
    const table = {};
    for (const measure of createMeasures(site)) {
      const [own, script, peer] = await medians(
        ROUNDS,
        [pagewire, ...others].map((side) => [side, measure]),
      );
      table[measure.name] = {
        pagewire: Math.round(own),
        [SCRIPT]: Math.round(script),
        [PEER]: Math.round(peer),
        ratios: [own / script, own / peer].map(rounded).join(', '),
        aims: measure.aims.join(', '),
      };
    }
    console.table(table);
  } finally {
    for (const side of others) await side.close();
  }
}

async function growth(site, pagewire) {
  const row = (index) => `<li>Parcel ${index} <button onclick="this.after('Cancelled')">Cancel</button></li>`;
  const cases = {
    'A reading of 3,000 elements': (times) => ({
      url: site.page(stockTable(3000 * times)),
      result: 'Item 7',
      run: (side) => side.read(),
    }),
    'A click among 500 like buttons': (times) => ({
      url: site.page(`<ul>${repeat(500 * times, row)}</ul>`),
      result: 'Cancelled',
      run: (side) => side.click('button "Cancel" in "Parcel 321"'),
    }),
    'A fill of 500 lines': (times) => ({
      url: site.page('<textarea aria-label="Notes"></textarea>'),
      result: 'Done.',
      run: (side) =>
        side.act([{ do: 'fill', target: 'Notes', value: repeat(500 * times, (line) => `Note ${line}\n`) }]),
    }),
  };
  const table = {};
  for (const [name, create] of Object.entries(cases)) {
    const [small, large] = await medians(
      GROWTH_ROUNDS,
      [1, 10].map((times) => [pagewire, { name, ...create(times) }]),
    );
    table[name] = {
      ms: Math.round(small),
      'ten times as much, ms': Math.round(large),
      ratio: rounded(large / small),
      aim: 12,
    };
  }
  console.table(table);
}

export default async function steps() {
  const site = await startSite();
  const pagewire = await startPagewire(site);
  try {
    await besideOthers(site, pagewire);
    await growth(site, pagewire);
  } finally {
    await pagewire.close();
    site.close();
  }
}
