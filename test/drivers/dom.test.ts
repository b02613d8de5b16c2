// The DOM driver under the real engine. Puppeteer only carries its messages.
import { afterAll, beforeAll, expect, test } from 'vitest';
import { withAutomation } from '../../src/automation/automation.js';
import { progressFromSignal } from '../../src/core/progress.js';
import { DomPage } from '../../src/drivers/dom/dom-page.js';
import { launchChromium } from '../support/chromium.js';
import { startSite } from '../support/site.js';
import { openDomHost, referencesIn } from './support.js';

let browser;
let site;
let toPage;
let show;

beforeAll(async () => {
  [browser, site] = await Promise.all([launchChromium(), startSite()]);
  ({ toPage, show } = await openDomHost(browser, site));
});

afterAll(async () => {
  await browser?.close();
  site?.close();
});

async function run(domPage, work, channel = toPage) {
  const driver = domPage.createDriver(progressFromSignal(new AbortController().signal), channel);
  await driver.refreshFrames();
  const { output } = await withAutomation(driver, async (automation) => ({
    status: 'completed',
    output: await work(automation),
  }));
  return output;
}

const read = (domPage, channel) => run(domPage, (automation) => automation.snapshot(), channel);

test('a snapshot has the frames of the same origin, also in shadow roots, and names one of another', async () => {
  await show(`<button>Outer</button><iframe srcdoc="<button>Inner</button><iframe srcdoc='Innermost'></iframe>"></iframe>
    <div><template shadowrootmode="open"><iframe src="${site.page('<button>Shadowed</button>')}"></iframe></template></div>
    <iframe src="${site.page('Foreign', site.otherSite)}"></iframe>`);
  const text = await read(new DomPage(site.origin));
  expect(text).toMatch(/"Outer".*"Inner".*Innermost.*"Shadowed".*A frame from another website, which is left out\./s);
  expect(text).not.toContain('Foreign');
  expect(new Set(referencesIn(text)).size).toBe(3);
});

test('a document that goes while it is read gives way to the next', async () => {
  await show('Before');
  let replaced;
  const text = await read(new DomPage(site.origin), async (request) => {
    if (request.method === 'snapshot') replaced ??= show('After');
    await replaced;
    return toPage(request);
  });
  expect(text.trim()).toBe('After');
});

test('steps and screenshots are refused with the reason', async () => {
  await show('<button>Brew</button>');
  const domPage = new DomPage(site.origin);
  await expect(run(domPage, ({ act }) => act({ do: 'click', target: 'Brew' }))).rejects.toThrow('can only read');
  await expect(run(domPage, ({ screenshot }) => screenshot('image/png'))).rejects.toThrow('can only read');
});

test("a page's word can't give a frame another origin, or make its frames a circle", async () => {
  const document = { id: '1', url: `${site.otherSite}/` };
  const frames = [
    { frameId: 'main', document },
    { frameId: 'a', parentId: 'b', document },
    { frameId: 'b', parentId: 'a', document },
    null,
  ];
  const progress = progressFromSignal(new AbortController().signal);
  const driver = new DomPage(site.origin).createDriver(progress, async () => ({ frames, value: 'main' }));
  await driver.refreshFrames();
  expect(driver.frames().map(({ facts }) => facts)).toEqual([{ origin: site.origin, url: 'about:blank' }]);
  expect(await driver.contentFrameId(driver.mainFrame(), 1)).toBeUndefined();
});
