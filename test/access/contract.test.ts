// What page access does alike over every way of connecting that has it.
import { afterAll, describe, expect, test } from 'vitest';
import { slow } from '../answers/support.js';
import { useAgent, WAYS_WITH_PAGE_ACCESS } from '../sources/ways.js';
import { script } from '../support/pages.js';
import { startSite } from '../support/site.js';
import { click, withPageAccess } from './steps.js';

const site = await startSite();
afterAll(site.close);

const SAY = script(
  `const say = (text) => document.body.append(Object.assign(document.createElement('div'), { textContent: text }));`,
);
const late = (type, body) => site.page(slow(500, type, body), '');

describe.each(WAYS_WITH_PAGE_ACCESS)('%s', (way) => {
  const agent = withPageAccess(useAgent(way, site, ['--page-access', 'act']));
  const visit = (html) => agent.open(site.page(SAY + html));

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
});
