// The characters that an agent is given on a walk through ten pages of Redmine, beside Chrome DevTools MCP: the same
// client, browser, window, data and steps. The run fails unless each page's answers have what the walk needs from it.
import { mkdirSync, writeFileSync } from 'node:fs';
import { installDevtoolsMcp, PEER, startPeer } from './support/devtools-mcp.mjs';
import { connectMcp, textOf } from './support/harness.mjs';
import { HOW_TO_INSTALL_REDMINE, hasRedmine, startRedmine } from './support/redmine.mjs';
import { walkPages } from './support/walk-pages.mjs';

const AIM = 1 / 3;
const TRANSCRIPTS = '.cache/walk';
/** What pagewire gives a browser that it launches. */
const WINDOW = '--window-size=1280,900';
/** The most characters between two texts of a fact. The peer puts a link's address and a line's markup there. */
const MOST_BETWEEN = 200;

/** Where the rest of a page begins, if this answer of pagewire's has only a part. */
const nextOffsetIn = (answer) => Number(/(?:from|with) offset (\d+)/.exec(answer)?.[1]) || undefined;

/** An answer that is JSON is counted as it was sent, and searched in its strings, whose quotes are then not escaped. */
function readableText(text) {
  if (!text.startsWith('{')) return text;
  const strings = Object.values(JSON.parse(text)).flat();
  return strings.filter((value) => typeof value === 'string').join('\n');
}

const pagewire = {
  name: 'pagewire',
  start: connectMcp,
  controlsIn: (text) =>
    Array.from(text.matchAll(/\[(e\d+) (\w+) ("(?:[^"\\]|\\.)*")/g), ([, id, role, name]) => ({
      id,
      role,
      name: JSON.parse(name),
    })),
  // A name works on any page, and a menu that was just read is not given again.
  usesNames: true,
  open: (call, url) => call('webmcp_open_page', { url }),
  act: (call, steps) =>
    call('webmcp_act', {
      steps: steps.map(({ control, ...step }) => ({
        do: step.do,
        value: step.value,
        target: control && `${control.role} ${JSON.stringify(control.name)}`,
      })),
    }),
  /** The call that gives more of the page, if the last answer left some out. */
  furtherCall({ text }) {
    const offset = nextOffsetIn(text);
    if (offset) return ['webmcp_read_page', { offset }];
  },
};

/** The peer's cheapest way to see each page once: one call for all fields, and a snapshot only with the last step. */
const peerIn = (folder) => ({
  name: PEER,
  start: () => startPeer(folder, [WINDOW]),
  controlsIn: (text) =>
    Array.from(text.matchAll(/^ *uid=(\S+) (\w+) "([^"]*)"/gm), ([, id, role, name]) => ({
      id,
      role,
      name: name.trim(),
    })),
  usesNames: false,
  async open(call, url) {
    await call('navigate_page', { url });
    await call('take_snapshot');
  },
  async act(call, steps) {
    const elements = steps.slice(0, -1).map(({ control, value }) => ({ uid: control.id, value }));
    if (elements.length) await call('fill_form', { elements });
    const last = steps.at(-1);
    if (last.do === 'press') await call('press_key', { key: last.value, includeSnapshot: true });
    else await call('click', { uid: last.control.id, includeSnapshot: true });
  },
  furtherCall: () => undefined,
});

const joined = (answers) => answers.map(({ text }) => readableText(text)).join('\n');
const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
const charactersOf = (answers) => sum(answers.map(({ text }) => text.length));

function hasFact(text, fact) {
  const patterns = fact.map((part) => part.replace(/[.*+?^${}()|[\]\\]/g, '\\$&'));
  return new RegExp(patterns.join(`.{0,${MOST_BETWEEN}}`), 's').test(text);
}

/** Finds each step's control in the answers for the last of the pages, and lists what the page needs and they lack. */
function checkNeeds(side, { facts, steps }, answersByPage) {
  const text = joined(answersByPage.at(-1));
  const found = steps.map((step) => {
    if (!step.role) return step;
    const searched = step.inMenu && side.usesNames ? joined(answersByPage.flat()) : text;
    const control = side.controlsIn(searched).find(({ role, name }) => role === step.role && step.name.test(name));
    return { ...step, control };
  });
  const missing = [
    ...facts.filter((fact) => !hasFact(text, fact)).map((fact) => JSON.stringify(fact)),
    ...found.filter(({ role, control }) => role && !control).map(({ role, name }) => `${role} ${name}`),
  ];
  return { steps: found, missing };
}

/** Gives each page's name and answers. The answer to a step belongs to the page that the step leads to. */
async function walkWith(side, server, redmine) {
  const answersByPage = [];
  async function call(tool, input) {
    const result = await server.call(tool, input);
    answersByPage.at(-1).push({ tool, text: textOf(result) });
    if (result.isError) throw new Error(`${side.name}: ${tool} failed: ${textOf(result)}`);
  }
  const pages = walkPages(redmine);
  let needs;
  try {
    for (const page of pages) {
      const answers = [];
      answersByPage.push(answers);
      await (needs ? side.act(call, needs.steps) : side.open(call, redmine.url));
      needs = checkNeeds(side, page, answersByPage);
      while (needs.missing.length) {
        const further = side.furtherCall(answers.at(-1));
        if (!further) throw new Error(`${side.name}: the page "${page.name}" lacks ${needs.missing.join(', ')}.`);
        await call(...further);
        needs = checkNeeds(side, page, answersByPage);
      }
    }
  } finally {
    const transcript = answersByPage.flatMap((answers, index) =>
      answers.map(({ tool, text }) => `===== ${pages[index].name}: ${tool}\n${text}\n`),
    );
    mkdirSync(TRANSCRIPTS, { recursive: true });
    writeFileSync(`${TRANSCRIPTS}/${side.name}.txt`, transcript.join(''));
  }
  return pages.map(({ name }, index) => ({ name, answers: answersByPage[index] }));
}

/** The walk files an issue, so each side has a new Redmine. */
async function measure(side) {
  const redmine = await startRedmine();
  try {
    const server = await side.start();
    try {
      return await walkWith(side, server, redmine);
    } finally {
      await server.close();
    }
  } finally {
    await redmine.close();
  }
}

function report(ours, theirs) {
  const row = (our, their) => ({
    pagewire: charactersOf(our),
    [PEER]: charactersOf(their),
    ratio: Number((charactersOf(our) / charactersOf(their)).toFixed(2)),
    'our calls': our.length,
    'its calls': their.length,
  });
  const [allOurs, allTheirs] = [ours, theirs].map((pages) => pages.flatMap(({ answers }) => answers));
  const rows = ours.map(({ name, answers }, index) => [name, row(answers, theirs[index].answers)]);
  console.table({ ...Object.fromEntries(rows), 'The whole walk': row(allOurs, allTheirs) });

  for (const { name, answers } of ours)
    if (nextOffsetIn(answers.at(-1).text)) console.log(`${name}: pagewire gave a part, which had all that is needed.`);
  const addresses = joined(allTheirs).match(/ url="[^"]*"/g) ?? [];
  console.log(`Of the peer's characters, ${addresses.join('').length} are addresses of links, pictures and pages.`);
  console.log(`Every answer is in ${TRANSCRIPTS}/.`);
  const ratio = charactersOf(allOurs) / charactersOf(allTheirs);
  if (ratio > AIM) console.log(`Missed: the whole walk: ${ratio.toFixed(3)} is over ${AIM.toFixed(3)}.`);
}

export default async function walk() {
  if (!hasRedmine()) {
    console.log(`Not run: this benchmark needs Debian's Redmine. Install it with: ${HOW_TO_INSTALL_REDMINE}`);
    return;
  }
  const peer = peerIn(installDevtoolsMcp());
  report(await measure(pagewire), await measure(peer));
}
