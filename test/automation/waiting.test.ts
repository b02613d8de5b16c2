// A step waits for the work that it has started and for no other, and its answer tells what happened meanwhile.
import fc from 'fast-check';
import { afterEach, describe, expect, onTestFinished, test } from 'vitest';
import { PendingWork } from '../../src/automation/effects/pending-work.js';
import { useExtension } from '../apps/extension/support.js';
import { withLimits } from '../support/limits.js';
import { native, script, tool } from '../support/pages.js';
import { connectMcp } from '../support/pagewire.js';
import { click, fill, sharedAgent, wait, withPageAccess } from './steps.js';

/** A step that waits for something which never ends makes its test time out. */
const agent = sharedAgent([], { reusesTab: true, env: withLimits({ MAX_STEP_WORK_MS: 600_000 }) });
const SLOW_MS = 600;
const NOTHING = 'Nothing has changed';
const CORS = { 'access-control-allow-origin': '*', 'cache-control': 'no-store' };

const open = new Set();
// A browser makes six requests of one host at a time.
afterEach(() => {
  for (const response of open) response.destroy();
  open.clear();
});

const slow = (origin, site = agent.site) =>
  site.page((_, response) => setTimeout(() => response.writeHead(200, CORS).end('Sencha'), SLOW_MS), origin);
const slowBody = (origin, site = agent.site) =>
  site.page((_, response) => {
    response.writeHead(200, { ...CORS, 'content-type': 'application/json' }).flushHeaders();
    setTimeout(() => response.end('Sencha'), SLOW_MS);
  }, origin);
const stuck = (origin) => agent.site.page((_, response) => open.add(response), origin);
const stream = (type) =>
  agent.site.page(
    (_, response) => open.add(response.writeHead(200, { 'content-type': type })) && response.write(':\n\n'),
  );
const quick = () => agent.site.page({ type: 'text/plain', body: 'ok' });

const HELPERS = `const keptFetch = fetch; const say = (text) => document.body.append(' Got ' + text);
  const sleep = (ms) => new Promise((done) => setTimeout(done, ms));`;
const button = (code, more = '') =>
  `<button id="go">Go</button>${more}${script(`${HELPERS} go.onclick = async () => { ${code} }`)}`;
const show = (url, from = 'fetch') => `say(await (await ${from}('${url}')).text())`;

async function clickOn(html, ...more) {
  await agent.visit(html);
  return agent.act(click('Go'), ...more);
}

describe('a step waits for', () => {
  test.each([
    ['a request to another site', () => show(slow(agent.site.otherSite))],
    [
      'a request after a timer and another request',
      () => `await sleep(400); await fetch('${quick()}'); ${show(slow())}`,
    ],
    ['a body that comes after its headers', () => show(slowBody())],
    ['a body of a fetch that the page has kept', () => show(slowBody(), 'keptFetch')],
    [
      'a body that is read as a stream',
      () =>
        `for await (const part of (await fetch('${slowBody()}')).body.pipeThrough(new TextDecoderStream())) say(part)`,
    ],
    [
      'an XMLHttpRequest',
      () =>
        `const x = new XMLHttpRequest(); x.open('PUT', '${slowBody()}'); x.send(); x.addEventListener('load', () => say(x.response))`,
    ],
    [
      'the navigation that follows a request',
      () => `await fetch('${slow()}', { method: 'POST' }); location = '${agent.site.page('Got Sencha')}'`,
    ],
  ])('%s', async (_, code) => {
    expect(await clickOn(button(code()))).toMatch(/^Done\.\n\n[\s\S]*Got Sencha/);
  });

  test('the debounced request of a field, also where another field follows', async () => {
    await agent.visit(
      `<input id="tea" aria-label="Tea"><input aria-label="Note">${script(`${HELPERS} let timer;
      tea.oninput = () => { clearTimeout(timer); timer = setTimeout(async () => ${show(slow())}, 400); };`)}`,
    );
    expect(await agent.act(fill('Tea', 'sen'), fill('Note', 'hot'))).toContain('Got Sencha');
  });

  test('the response to a form in the frame that it is sent to', async () => {
    const form = `<form action="${slow()}" target="out"><button>Go</button></form><iframe name="out"></iframe>`;
    expect(await clickOn(form)).toContain('Sencha');
  });
});

describe('an answer that comes early', () => {
  test('names the request and the body', async () => {
    const impatient = withPageAccess(await connectMcp([], { env: withLimits({ MAX_STEP_WORK_MS: 300 }) }));
    onTestFinished(impatient.close);
    const [request, body] = [stuck(), stream('application/json')];
    const code = `fetch('${request}?key=k', { method: 'POST' }).then(say);
      const response = await fetch('${body}'); say('headers'); await response.json()`;
    await impatient.open(agent.site.page(button(code)));
    const answer = await impatient.act(click('Go'), wait('Got headers'));
    expect(answer).toContain(`The request POST ${request} has no answer`);
    expect(answer).toContain(`The response to GET ${body} is still coming in.`);
  });

  test('names polling that the step has started', async () => {
    const url = quick();
    const answer = await clickOn(button(`for (;;) { await fetch('${url}'); await sleep(400); }`));
    expect(answer).toContain(`still repeating the request GET ${url}`);
    expect(answer).not.toContain(NOTHING);
  });

  test('does not take the requests of several steps for polling', async () => {
    const html = button(`await fetch('${quick()}'); setTimeout(say, 3000)`);
    expect(await clickOn(html, click('Go'), click('Go'))).not.toContain('repeating');
  });

  test('names a long timer, unless that was cleared', async () => {
    expect(await clickOn(button(`setTimeout(say, 3000)`))).toContain('a timer that a step set is due');
    expect(await clickOn(button(`clearTimeout(setTimeout(say, 3000))`))).toContain(NOTHING);
  });
});

describe('a step does not wait for', () => {
  test('beacons and requests whose result the page ignores', async () => {
    const [own, other] = [stuck(), stuck(agent.site.otherSite)];
    const code = `navigator.sendBeacon('${own}'); fetch('${own}', { method: 'POST', keepalive: true });
      fetch('${other}', { method: 'POST', mode: 'no-cors' }).catch(() => {});
      const x = new XMLHttpRequest(); x.open('POST', '${other}'); x.send()`;
    expect(await clickOn(button(code))).toMatch(/^Done\.\n\nNothing has changed/);
  });

  test('a write whose result the page ignores, which it names', async () => {
    const url = stuck();
    const answer = await clickOn(button(`fetch('${url}', { method: 'POST' })`));
    expect(answer).toContain(`The request POST ${url} has no answer`);
    expect(answer).toContain('no change so far, but it is still at work');
  });

  test('event streams', async () => {
    const url = stream('text/event-stream');
    const code = `new EventSource('${url}'); for await (const part of (await fetch('${url}?own')).body) say('event')`;
    const answer = await clickOn(button(code));
    expect(answer).toContain('Got event');
  });

  test('a long poll that is renewed because of it', async () => {
    const waiting = [];
    const poll = agent.site.page((_, response) => waiting.push(response) && open.add(response));
    const write = agent.site.page((_, response) => {
      waiting.shift().end('news');
      setTimeout(() => response.end(), 100);
    });
    const loop = script(`onload = async () => { for (;;) ${show(poll)} }`);
    const answer = await clickOn(button(`await fetch('${write}', { method: 'POST' })`) + loop, wait('Got news'));
    expect(answer).toMatch(/^All 2 steps are done\.\n\n/);
  });

  test("the page's own polling", async () => {
    const url = agent.site.page((_, response) => setTimeout(() => response.end(), 40));
    const loop = script(`onload = async () => { for (;;) await fetch('${url}?' + Date.now()) }`);
    expect(await clickOn(button('') + loop, click('Go'))).toMatch(/^All 2 steps are done\.\n\nNothing has changed/);
  });
});

test('work that was given up on holds no later step, and a request is named until it has ended', () => {
  const causes = fc.constantFrom('step', 'loop', 'interval', 'unknown', 'page', 'load');
  const requests = fc.array(fc.record({ path: fc.nat(2), cause: causes, hasEnded: fc.boolean() }), { maxLength: 12 });
  fc.assert(
    fc.property(requests, (all) => {
      const frame = { frameId: 'top', facts: { origin: 'https://a.test' } };
      const work = new PendingWork({ frame: () => frame, awaitsServer: () => false, excludeRequest() {} });
      const urlOf = ({ path }) => `https://a.test/p${path}`;
      for (const [id, each] of all.entries()) {
        work.noteRequest(
          { requestId: `${id}`, frameId: 'top', kind: 'data', method: 'GET', url: urlOf(each) },
          each.cause,
          0,
        );
        if (each.hasEnded) work.noteEnd(`${id}`, 0);
      }
      const labelsOf = (some) => some.map((each) => `GET ${urlOf(each)}`);
      const unended = all.filter(({ hasEnded }) => !hasEnded);
      const awaited = unended.filter(({ cause }) => cause === 'step');
      if (awaited.length) expect(work.isPending({}, 1000)).toBe(true);
      work.giveUp();
      expect(work.isPending({}, 1000)).toBe(false);
      const named = work.unfinished(1000).requests;
      expect(named).toEqual(expect.arrayContaining(labelsOf(awaited)));
      expect(labelsOf(unended)).toEqual(expect.arrayContaining(named));
    }),
  );
});

describe('messages that came and went', () => {
  const passedIn = (answer) => /Shown meanwhile, and gone again:\n(.*?)\n\n/s.exec(answer)?.[1].split('\n') ?? [];
  const FIXED = 'position: fixed; bottom: 9px';
  /** Shows an element for as long as the step waits for its timer. */
  const flash = (html, parent = 'document.body') =>
    `{ const box = document.createElement('div'); box.innerHTML = '${html}'; ${parent}.append(box); sleep(400).then(() => box.remove()); }`;

  test('are told, by their role, class or position', async () => {
    const code = `region.textContent = 'Not saved [e1 link]'; sleep(400).then(() => (region.textContent = ''));
      ${flash('<p class="MuiSnackbar-root">By class</p>')}
      ${flash(`<div style="${FIXED}"><b>By position</b><p>with two lines</p></div>`)}
      ${flash('<p role="status">In a shadow root</p>', 'host.shadowRoot')}
      ${flash('<p>Ordinary text</p>')} ${flash('<p role="status">Loading…</p>')}
      faded.style.opacity = 1; sleep(900).then(() => (faded.hidden = true));
      stays.textContent = 'Still here'; old.remove()`;
    const page = `<div id="region" role="alert"></div><p id="stays" role="status"></p><p id="old" role="alert">Old</p>
      <p id="faded" class="toast" style="opacity: 0; transition: opacity 0.1s">Faded in</p>
      <div id="host"><template shadowrootmode="open"></template></div>`;
    expect(passedIn(await clickOn(button(code, page))).sort()).toEqual([
      '"By class"',
      '"By position with two lines"',
      '"Faded in"',
      '"In a shadow root"',
      '"Not saved \\[e1 link]"',
    ]);
  });

  test('leave out what only a screen reader gets, hidden frames, clocks, and all but the last count', async () => {
    const inFrame = agent.site.page(
      `${script(`${HELPERS} onmessage = () => ${flash('<p role="alert">In a hidden frame</p>')}`)}<body>`,
    );
    const code = `frames[0].postMessage(0); ${flash('<p role="alert">Off the screen</p>', 'hidden')}
      ${flash('<p role="alert">Seen <span style="position: absolute; clip: rect(0 0 0 0)">unseen</span></p>')}
      for (const done of [10, 50, 90]) { progress.textContent = 'Sent ' + done + '%'; await sleep(150); } progress.textContent = ''`;
    const page = `<div id="hidden" style="position: absolute; width: 1px; height: 1px; overflow: hidden"></div>
      <p id="progress" role="status"></p><p id="clock" aria-live="polite">Time 0</p><iframe src="${inFrame}" style="opacity: 0"></iframe>
      ${script(`setInterval(() => (clock.textContent = 'Time ' + Date.now()), 50)`)}`;
    expect(passedIn(await clickOn(button(code, page))).sort()).toEqual(['"Seen"', '"Sent 90%"']);
  });

  test('leave out a menu that a step has chosen from', async () => {
    const menu = `<div style="${FIXED}" onclick="remove()">Rename</div>`;
    const answer = await clickOn(button(`go.insertAdjacentHTML('afterend', '${menu}')`), click('Rename'));
    expect(passedIn(answer)).toEqual([]);
  });

  test('are told from a frame of another site, from just before a navigation, and from a page on the way', async () => {
    const { site } = agent;
    const between = site.page(`<p class="flash">Order 7 is placed</p><a href="${site.page('The end')}">On</a>`);
    const frame = site.page(button(flash('<p role="alert">Card declined</p>')), site.otherSite);
    await agent.visit(`<iframe src="${frame}"></iframe><p id="note" role="status"></p>
      <button onclick="note.textContent = 'Saved as a draft'; location = '${between}'">Leave</button>`);
    expect(passedIn(await agent.act(click('Go'), click('Leave'), click('On')))).toEqual([
      `"Card declined" (in a frame from ${site.otherSite})`,
      '"Saved as a draft"',
      '"Order 7 is placed"',
    ]);
  });
});

test('the answer shows a pop-up that the step opened, whose references work', async () => {
  const url = agent.site.page(`<title>Help</title><button onclick="this.after('Thanks')">Useful</button>`);
  const answer = await clickOn(button(`await fetch('${quick()}'); window.open('${url}')`));
  const [, reference] = /The new tab: Page \d+ "Help" at \S+\n\n\[(e\d+) button "Useful"\]/.exec(answer) ?? [];
  expect(await agent.act(click(reference))).toMatch(/^Done\.\n\nNew or changed:\n.*Thanks/);
});

test('a tool that comes late on a site that has shown none is told in the next answer', async () => {
  const { site } = agent;
  const code = site.page({
    type: 'text/javascript',
    body: `onclick = () => document.modelContext.registerTool(${tool('late')})`,
  });
  const next = site.page(`<button>Stay</button><script src="${code}"></script>`, site.otherSite);
  await agent.visit(`<a href="${next}">Go</a>`, site.otherSite);
  expect(await agent.act(click('Go'))).not.toContain('late');
  expect(await agent.act(click('Stay'))).toContain('New tools on this page: late.');
});

test('calls that end together all wait for what one of them has started', async () => {
  const add = `document.modelContext.registerTool(${tool('added')})`;
  const start = `({ n }) => { if (n === 0) fetch('${quick()}').then(() => ${add}); return 'ok'; }`;
  await agent.visit(native(tool('start', start)));
  const answers = await Promise.all(Array.from({ length: 20 }, (_, n) => agent.text('start', { n })));
  expect(answers.filter((answer) => answer.includes('New tools on this page: added.'))).toHaveLength(1);
});

describe('through the extension', () => {
  const world = useExtension({ flags: ['--page-access', 'act'] });

  test('a body from another site is waited for, and a message is told', async () => {
    const { site, user } = world;
    const code = `note.textContent = 'Asking'; ${show(slowBody(site.otherSite, site))}; note.textContent = ''`;
    await world.visit(button(code, '<p id="note" role="status"></p>'));
    const person = withPageAccess(await user.connect(['--page-access', 'act']));
    await person.pages();
    expect(await person.act(click('Go'))).toMatch(/gone again:\n"Asking"\n\n[\s\S]*Got Sencha/);
  });

  test('steps stop with an answer when waiting has used up the time of the call', async () => {
    const url = world.site.page((_, response) => open.add(response));
    await world.visit(button(show(url), '<button>Next</button>'));
    const person = withPageAccess(await world.user.connect(['--page-access', 'act', '--timeout', '8']));
    await person.pages();
    const answer = await person.failure(click('Go'), click('Next'));
    expect(answer).toMatch(/^Waiting for the page has used up .*\nStep 1 ran\. Step 2 did not run\./);
    expect(answer).toContain(`The request GET ${url} has no answer`);
  });
});

test('a tab goes on drawing during a step that puts another tab in front of it', async () => {
  const draw = `function draw(count) { bar.style.width = count + 'px';
    if (count < 40) requestAnimationFrame(() => draw(count + 1)); else bar.after('Drawn'); }`;
  await agent.visitInNewTab(`${script(draw)}<button onclick="window.open('${quick()}'); draw(0)">Go</button>
    <div id="bar" style="height:9px;background:red"></div>`);
  expect(await agent.act(click('Go'), wait('Drawn'))).toMatch(/^Drawn$/m);
});

test("pagewire's own short timers do not go through the page's setTimeout, where a step would wait for them", async () => {
  const spy = `const delays = []; const kept = setTimeout;
    setTimeout = (run, ms) => (ms < 10_000 && delays.push(ms), kept(run, ms));`;
  await agent.visit(
    `${script(spy)}<input aria-label="Guest"><button onclick="this.after('Timers: [' + delays + ']')">Go</button>`,
  );
  expect(await agent.act(fill('Guest', 'Ana'), click('Go'))).toContain('Timers: []');
});
