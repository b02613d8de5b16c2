import { afterAll, describe, expect, test } from 'vitest';
import { SCRIPT } from '../page/support.js';
import { CONNECTION_MODES, useAgent } from '../support/connection-modes.js';
import { native, script, tool } from '../support/pages.js';
import { startSite } from '../support/site.js';

const site = await startSite();
afterAll(site.close);

/** A busy page can go before any task that follows its navigation has had a turn. Here none ever gets one. */
const NO_TASKS =
  'for (const each of [window, top]) each.setTimeout = each.MessagePort.prototype.postMessage = () => {};';
const UNFINISHED = 'It was still loading when pagewire stopped waiting, so more tools may come.';

describe.each(CONNECTION_MODES)('%s', (way) => {
  const agent = useAgent(way, site);

  test.for([
    ['sends a form', 'form', 'document.forms[0].submit()'],
    ['is in a frame, and sends the page above away', 'frame', 'top.location = next'],
    ['is in a frame, and sends a form to the page above', 'frame_form', 'document.forms[0].submit()'],
  ])('a result is not lost when its tool %s', async ([, name, leave]) => {
    const next = site.page(agent.head + native(tool('next')));
    const own = `<form method="post" action="${next}" target="_top"></form>${script(`const next = '${next}';`)}
      ${native(tool(name, `() => { ${NO_TASKS} ${leave}; return 'sent'; }`))}`;
    const html = name === 'form' ? own : `<iframe src="${site.page((agent.head && SCRIPT) + own)}"></iframe>`;
    await agent.open(site.page(agent.head + html));
    await expect.poll(agent.names).toContain(name);
    expect((await agent.text(name)).split('\n').slice(0, 2)).toEqual(['sent', `The page went to ${next}`]);
  });

  // test/hub/answers/stalled-loads.test.ts has this over CDP.
  if (way.startsWith('over CDP')) return;

  test('a call that leads to a page whose script never comes names that script', async () => {
    const hanging = site.page(() => {});
    const next = site.page(`${agent.head}<script src="${hanging}?key=secret"></script>${native(tool('late'))}`);
    await agent.open(site.page(agent.head + native(tool('go', `() => { location = '${next}'; return 'going'; }`))));
    await expect.poll(agent.names).toContain('go');
    expect(await agent.text('go')).toContain(`${UNFINISHED} The page waits for ${hanging} to load.`);
  });

  if (way !== 'through the relay') return;

  /** Opens a page whose frame has this tool. `next` is a page for it to go to. */
  async function openFramed(frameHead, name, handlerFor) {
    const next = site.page(agent.head + native(tool('next')));
    const framed = site.page(frameHead + native(tool(name, handlerFor(next))));
    await agent.open(site.page(`${agent.head}<iframe src="${framed}"></iframe>`));
    await expect.poll(agent.names).toContain(name);
    return next;
  }

  test("a frame's result arrives even if the next page is ready before the handler returns", async () => {
    const busy = 'for (const end = Date.now() + 500; Date.now() < end; );';
    const next = await openFramed(SCRIPT, 'busy', (to) => `() => { top.location = '${to}'; ${busy} return 'sent'; }`);
    expect((await agent.text('busy')).split('\n').slice(0, 2)).toEqual(['sent', `The page went to ${next}`]);
  });

  test('a call whose answer goes with its page says where the tab went, and not that it has closed', async () => {
    const next = await openFramed('', 'silent', (to) => `() => new Promise(() => { top.location = '${to}'; })`);
    const answer = await agent.text('silent');
    expect(answer).toContain(`outcome_unknown: The page left before the tool answered, and went to ${next}.`);
    expect(answer).not.toMatch(/closed|gone/);
    // An error does not wait for the next page's tools, so the next answer may name them.
    await expect.poll(agent.names).toContain('next');
    expect(await agent.text('next')).toMatch(/^next ran(\nNew tools on this page: next\.)?$/);
  });
});
