// What page access does alike over every way of connecting that has it.
import { afterAll, describe, expect, test } from 'vitest';
import { slow } from '../hub/answers/support.js';
import { CONNECTION_MODES_WITH_PAGE_ACCESS, useAgent } from '../support/connection-modes.js';
import { native, script, tool } from '../support/pages.js';
import { startSite } from '../support/site.js';
import { click, drag, fill, hover, plain, press, referenceOf, scroll, select, withPageAccess } from './steps.js';

const site = await startSite();
afterAll(site.close);

const SAY = script(
  `const say = (text) => document.body.append(Object.assign(document.createElement('div'), { textContent: text }));`,
);
/** Through the extension, opening waits 3 s for the tools of a page that has none. */
const OWN_TOOL = native(tool('own'));
const late = (type, body) => site.page(slow(500, type, body), '');

describe.each(CONNECTION_MODES_WITH_PAGE_ACCESS)('%s', (way) => {
  const agent = withPageAccess(useAgent(way, site, ['--page-access', 'act']));
  const pageWith = (html) => site.page(SAY + OWN_TOOL + html);
  const openTab = async (html) => (await agent.open(pageWith(html))).structuredContent;
  let page;
  /** The tests share a tab, since a navigation costs half as much as a new one. */
  async function visit(html) {
    if (page) expect(await agent.text('webmcp_navigate', { page, to: pageWith(html) })).toMatch(/^Now showing/);
    else ({ page } = await openTab(html));
  }

  test("a click's answer has what its own request brought", async () => {
    await visit(`<button onclick="send()">Send</button> <button onclick="load()">Load</button>
      ${script(`function send() {
          const request = Object.assign(new XMLHttpRequest(), { onload: () => say(request.responseText) });
          request.open('POST', '${late('text/plain', 'Saved')}');
          request.send();
        }
        const load = () => import('${late('text/javascript', 'say("Loaded")')}');`)}`);
    expect(await agent.act(click('Send'))).toContain('Saved');
    expect(await agent.act(click('Load'))).toContain('Loaded');
  });

  test('the same holds in a cross-site frame', async () => {
    const inner = `${SAY}<button onclick="fetch('${late('text/plain', '')}').then(() => say('Paid'))">Pay</button>`;
    await visit(`<iframe src="${site.page(inner, site.otherSite)}"></iframe>`);
    expect(await agent.act(click('Pay'))).toContain('Paid');
  });

  test('fields in nested cross-site frames, scaled and far down, take clicks and keys', async () => {
    const inner =
      site.page(`${SAY}<div style="height:500px"></div><input aria-label="Card" onkeydown="event.key === 'Enter' && say('sent ' + value)">
    <select aria-label="Month" onchange="say(value)"><option>May<option>June</select>
    <button onclick="fetch('/slow').then(() => say('paid'))">Pay</button>`);
    site.routes.set('/slow', (_, response) => void setTimeout(() => response.end(), 300));
    const outer = site.page(
      `<div style="height:300px"></div><iframe style="border:9px solid;padding:7px" src="${inner}"></iframe>`,
      site.otherSite,
    );
    await visit(
      `<input aria-label="Other"><div style="height:1500px"></div><iframe style="scale:0.8" width="500" height="300" src="${outer}"></iframe>`,
    );
    const answer = await agent.act(
      fill('Other', 'x'),
      fill('Card', '4242'),
      press('Enter'),
      select('Month', 'June'),
      click('Pay'),
    );
    expect(answer).toContain('sent 4242\nJune\npaid');
    expect(plain(await agent.act(fill('Other', 'back')))).toContain('[textbox "Other" value="back"]');
  });

  test('hover, scroll, and both kinds of dragging', async () => {
    await visit(`<style>#menu p { display:none } #menu:hover p { display:block }</style><div id="menu" style="margin-top:60px">Menu<p>Unfolded</p></div>
    <p draggable="true" ondragstart="event.dataTransfer.setData('text', 'the card')">Card</p>
    <p ondragover="return false" ondrop="say('dropped ' + event.dataTransfer.getData('text')); return false">Done</p>
    <p onpointerdown="self.held = true" style="user-select:none">Knob</p><p onpointerup="say('slid ' + self.held)">Rail</p>
    <div style="height:40px;overflow:auto" onscroll="say('box scrolled'); onscroll = null; this.onscroll = null">Log<div style="height:900px"></div></div>
    <div style="height:3000px"></div><p id="end">End</p>
    ${script(`new IntersectionObserver(([{ isIntersecting }]) => isIntersecting && say('more loaded')).observe(end);`)}`);
    expect(await agent.act(hover('Menu'))).toContain('Unfolded');
    expect(await agent.act(hover('Rail'), drag('Card', 'Done'), drag('Knob', 'Rail'))).toContain(
      'dropped the card\nslid true',
    );
    expect(await agent.act(scroll('Log', 'down'))).toContain('box scrolled');
    expect(await agent.act(scroll(undefined, 'top'))).toContain('Nothing scrolled');
    expect(await agent.act(scroll(undefined, 'bottom'))).toContain('more loaded');
  });

  test('the answer tells the new address, tools and errors, each once', async () => {
    const next = site.page(`<h1>Next</h1><button onclick="missing()">Break</button>${native(tool('fresh'))}`);
    // A navigation would tell of the old error itself.
    await openTab(`<a href="${next}">On</a>${script(`console.error('old')`)}`);
    const link = referenceOf(await agent.read(), 'link');
    const arrival = await agent.act(click(link));
    for (const part of ['# Next', ` at ${next}`, 'Tools there now: fresh.']) expect(arrival).toContain(part);
    expect(await agent.failure(click(link))).toContain('is of a document that has gone');
    expect(await agent.act(click('Break'))).toMatch(
      /New errors in the console:\n\[error\] Uncaught ReferenceError: missing is not defined/,
    );
    expect(await agent.act(hover('Next'))).toMatch(
      /^Done\.\n\nNothing has changed in what the page shows\.\n[^\n]*untrusted[^\n]*$/,
    );
  });

  test('a tab behind others is worked as well, and keeps its focus between calls', async () => {
    await visit(
      `<input aria-label="Find" onblur="say('blurred')"><button onclick="requestAnimationFrame(() => say('drawn'))">Go</button>`,
    );
    await openTab('In front');
    expect(await agent.text('webmcp_act', { page, steps: [click('Go'), fill('Find', 'tea')] })).toContain('drawn');
    expect(await agent.text('webmcp_act', { page, steps: [press('s')] })).toContain('value="teas"');
    expect(await agent.read()).not.toContain('blurred');
  });

  test('a step keeps its own note beside that of a file chooser, and notes that are left out are counted', async () => {
    await visit(`<button onkeydown="file.focus(); file.click()">Attach</button><input id="file" type="file" aria-label="File">
    <input aria-label="Short" maxlength="1">`);
    expect(await agent.act(press('a', 'Attach'))).toMatch(/The focus is now on .*That opens a file chooser/s);
    expect(await agent.act(...[...'abcdefg'].map((letter) => fill('Short', letter.repeat(2))))).toContain(
      '2 more notes are left out',
    );
  });
});
