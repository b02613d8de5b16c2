// Reading a page and sending a form, beside Chrome DevTools MCP: the same client, browser, window and pages, in
// alternating rounds. Then pagewire alone, on a page ten times the size of another.
import { text as bodyOf } from 'node:stream/consumers';
import { isDeepStrictEqual } from 'node:util';
import { installDevtoolsMcp, PEER, startPeer } from './support/devtools-mcp.mjs';
import { connectMcp, script, startSite, textOf } from './support/harness.mjs';
import { median, rounded } from './support/measure.mjs';
import { contactPage, PAGES, PICTURE, pageOfElements, THANKS_PAGE } from './support/sample-pages.mjs';

const ROUNDS = 5;
const GROWTH_ROUNDS = 3;
const MOST_PARTS = 100;
/** What pagewire gives a browser that it launches. */
const WINDOW = '--window-size=1280,900';
const WIDTH_PAGE = `<body>${script(`document.body.append('A width of ' + innerWidth)`)}`;

const MESSAGE = 'Do you ship to Norway, and how long does it take?';
const FIELDS = [
  { do: 'fill', role: 'textbox', target: 'Your name', value: 'Ada Marsh' },
  { do: 'fill', role: 'textbox', target: 'Email', value: 'ada@shop.example' },
  { do: 'select', role: 'combobox', target: 'Topic', value: 'Trade prices' },
  { do: 'check', role: 'checkbox', target: 'Send me a copy' },
  { do: 'fill', role: 'textbox', target: 'Message', value: MESSAGE },
];
const SENT = { name: 'Ada Marsh', email: 'ada@shop.example', topic: 'Trade prices', copy: 'on', message: MESSAGE };

async function answerOf(server, name, input) {
  const result = await server.call(name, input);
  if (result.isError) throw new Error(`${name} failed: ${textOf(result)}`);
  return textOf(result);
}

function stopwatch() {
  const began = performance.now();
  return () => performance.now() - began;
}

const pagewire = {
  start: connectMcp,
  async read(server) {
    const elapsed = stopwatch();
    let [text, offset, firstMs] = ['', 0, 0];
    for (let parts = 1; parts <= MOST_PARTS; parts++) {
      const answer = await answerOf(server, 'webmcp_read_page', offset ? { offset } : {});
      firstMs ||= elapsed();
      text += answer;
      offset = Number(/^A part, .* Go on with offset (\d+)/m.exec(answer)?.[1]);
      if (!offset) return { text, characters: text.length, parts, firstMs, ms: elapsed() };
    }
    throw new Error(`The reading has more than ${MOST_PARTS} parts.`);
  },
  async send(server) {
    const steps = [...FIELDS.map(({ role, ...step }) => step), { do: 'click', target: 'Send' }];
    const elapsed = stopwatch();
    await answerOf(server, 'webmcp_act', { steps });
    const ms = elapsed();
    return { ms, withReadingMs: ms };
  },
};

const peerIn = (folder) => ({
  start: () => startPeer(folder, [WINDOW]),
  async read(server) {
    const elapsed = stopwatch();
    const text = await answerOf(server, 'take_snapshot');
    const ms = elapsed();
    return { text, characters: text.length, firstMs: ms, ms };
  },
  async send(server) {
    const sinceReading = stopwatch();
    const snapshot = await answerOf(server, 'take_snapshot');
    const uidOf = (role, name) => new RegExp(`uid=(\\S+) ${role} " ?${name}"`).exec(snapshot)?.[1];
    const elements = FIELDS.map(({ role, target, value = 'true' }) => ({ uid: uidOf(role, target), value }));
    const elapsed = stopwatch();
    await answerOf(server, 'fill_form', { elements });
    await answerOf(server, 'click', { uid: uidOf('button', 'Send') });
    return { ms: elapsed(), withReadingMs: sinceReading() };
  },
});

/** Throws unless the reading has each link and button as often as the snapshot does. Gives their number. */
function assertNoneMissing(page, reading, snapshot) {
  const keyOf = (role, name) => `${role} "${name.replace(/\s+/g, ' ').trim()}"`;
  const left = new Map();
  for (const [, role, name = '""'] of reading.matchAll(/\[e\d+ (link|button)(?: ("(?:[^"\\]|\\.)*"))?/g)) {
    const key = keyOf(role, JSON.parse(name));
    left.set(key, (left.get(key) ?? 0) + 1);
  }
  const wanted = Array.from(snapshot.matchAll(/^ *uid=\S+ (link|button)\b(?: "([^"]*)")?/gm), ([, role, name = '']) =>
    keyOf(role, name),
  );
  if (!wanted.length) throw new Error(`The snapshot of the ${page} page has no link or button.`);
  const missing = [];
  for (const key of wanted) {
    if (left.get(key)) left.set(key, left.get(key) - 1);
    else missing.push(key);
  }
  if (missing.length)
    throw new Error(`The ${page} page's reading lacks ${missing.length}, such as ${missing.slice(0, 5).join(', ')}.`);
  return wanted.length;
}

/** Each round has a new server, which has read one page before anything is timed. */
async function withServer(side, site, work) {
  const server = await side.start();
  try {
    await server.open(site.page(WIDTH_PAGE));
    const [width] = /A width of \d+/.exec((await side.read(server)).text);
    return { width, ...(await work(server)) };
  } finally {
    await server.close();
  }
}

async function readEach(side, server, site, pages) {
  const readings = {};
  for (const [name, html] of Object.entries(pages)) {
    await server.open(site.page(html));
    readings[name] = await side.read(server);
  }
  return readings;
}

async function sendForm(side, server, site) {
  const received = [];
  const action = site.page(async (request, response) => {
    received.push(Object.fromEntries(new URLSearchParams(await bodyOf(request))));
    response.writeHead(200, { 'content-type': 'text/html; charset=utf-8' }).end(`<!doctype html>${THANKS_PAGE}`);
  });
  await server.open(site.page(contactPage(action)));
  const times = await side.send(server);
  if (!isDeepStrictEqual(received, [SENT])) throw new Error(`The form arrived as ${JSON.stringify(received)}.`);
  return times;
}

const medianOf = (rounds, part, figure) => median(rounds.map((round) => round[part][figure]));

/** A row is its name, the two figures, and the most that their ratio may be. */
function report(columns, rows) {
  const table = rows.map(([name, figures, most]) => {
    const shown = figures.map((figure, index) => [columns[index], Number.isInteger(figure) ? figure : rounded(figure)]);
    const ratio = Number((figures[0] / figures[1]).toFixed(2));
    return [name, { ...Object.fromEntries(shown), ratio, ...(most && { 'at most': most }) }];
  });
  console.table(Object.fromEntries(table));
  for (const [name, [first, second], most] of rows)
    if (first / second > most) console.log(`Missed: ${name}: ${(first / second).toFixed(3)} is over ${most}.`);
}

async function besidePeer(site) {
  const peer = peerIn(installDevtoolsMcp());
  const round = (side) =>
    withServer(side, site, async (server) => ({
      ...(await readEach(side, server, site, PAGES)),
      form: await sendForm(side, server, site),
    }));
  const [ours, theirs] = [[], []];
  const controls = {};
  for (let count = 0; count < ROUNDS; count++) {
    const [our, their] = [await round(pagewire), await round(peer)];
    if (our.width !== their.width) throw new Error(`${our.width} against ${their.width}.`);
    for (const page of Object.keys(PAGES)) controls[page] = assertNoneMissing(page, our[page].text, their[page].text);
    ours.push(our);
    theirs.push(their);
  }
  for (const [page, count] of Object.entries(controls))
    console.log(`${page}: all ${count} links and buttons are in the reading. Parts: ${ours[0][page].parts}.`);
  const both = (part, figure) => [ours, theirs].map((rounds) => medianOf(rounds, part, figure));
  report(
    ['pagewire', PEER],
    [
      ...Object.keys(PAGES).flatMap((page) => [
        [`${page}: characters`, both(page, 'characters'), 0.6],
        ...(ours[0][page].parts > 1 ? [[`${page}: the first answer, ms`, both(page, 'firstMs'), 1]] : []),
        [`${page}: the whole page, ms`, both(page, 'ms'), 1],
      ]),
      ['form: fill and send, ms', both('form', 'ms'), 0.5],
      ["form: with the peer's snapshot, ms", both('form', 'withReadingMs'), 0.5],
    ],
  );
}

async function growth(site) {
  const counts = { small: 5000, large: 50_000 };
  const pages = { small: pageOfElements(counts.small), large: pageOfElements(counts.large) };
  const rounds = [];
  for (let count = 0; count < GROWTH_ROUNDS; count++) {
    const round = await withServer(pagewire, site, (server) => readEach(pagewire, server, site, pages));
    for (const [size, elements] of Object.entries(counts))
      if (round[size].text.match(/\[e\d+ (link|button|textbox) "/g)?.length !== (3 * elements) / 10)
        throw new Error(`The reading of ${elements} elements does not have each control once.`);
    rounds.push(round);
  }
  const both = (figure) => ['large', 'small'].map((size) => medianOf(rounds, size, figure));
  report(
    ['50,000 elements', '5,000 elements'],
    [
      ['characters', both('characters')],
      ['parts', both('parts')],
      ['growth: the first answer, ms', both('firstMs'), 12],
      ['growth: the whole page, ms', both('ms'), 12],
    ],
  );
}

export default async function pageAccess() {
  const site = await startSite();
  site.routes.set(PICTURE.path, PICTURE);
  try {
    await besidePeer(site);
    await growth(site);
  } finally {
    site.close();
  }
}
