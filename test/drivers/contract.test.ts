// What every PageDriver does. test/automation/contract.test.ts has the steps, for each connection that has input.
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { withAutomation } from '../../src/automation/automation.js';
import { FRAME_MARK } from '../../src/core/injected-script.js';
import { DriverError } from '../../src/core/page-driver.js';
import { progressFromSignal } from '../../src/core/progress.js';
import { DomPage } from '../../src/drivers/dom/dom-page.js';
import { PageRegistry } from '../../src/hub/page-registry.js';
import { BrowserSource } from '../../src/sources/browser/source.js';
import { launchChromium } from '../support/chromium.js';
import { startSite } from '../support/site.js';
import { openDomHost, referencesIn } from './support.js';

let browser;
let site;

beforeAll(async () => {
  [browser, site] = await Promise.all([launchChromium(), startSite()]);
});

afterAll(async () => {
  await browser?.close();
  site?.close();
});

const newProgress = () => progressFromSignal(new AbortController().signal);

/** Each gives a page's `withDriver`, and `show`, which loads a document in its main frame. */
const DRIVERS = {
  async cdp() {
    const source = new BrowserSource(new PageRegistry(), { cdp: [browser.wsEndpoint()], warn() {} });
    const { withDriver } = await source.open(new URL(site.page('')));
    const show = (html) => withDriver(newProgress(), ({ navigation }) => navigation.goto(new URL(site.page(html))));
    return { withDriver, show, close: () => source.close() };
  },
  async dom() {
    const { toPage, show } = await openDomHost(browser, site);
    const page = new DomPage(site.origin);
    async function withDriver(progress, work) {
      const driver = page.createDriver(progress, toPage);
      await driver.refreshFrames();
      return work(driver);
    }
    return { withDriver, show };
  },
};

describe.each(Object.keys(DRIVERS))('the %s driver', (name) => {
  let page;
  beforeAll(async () => {
    page = await DRIVERS[name]();
    return page.close;
  });
  const run = (work) => page.withDriver(newProgress(), work);
  const snapshot = () => run((driver) => withAutomation(driver, (automation) => automation.snapshot()));

  test('gives its frames as a tree, and finds the one in an element', async () => {
    const inner = site.page('Inner');
    await page.show(`<iframe src="${inner}"></iframe>`);
    await run(async (driver) => {
      const main = driver.mainFrame();
      expect(driver.frame(driver.topFrameId)).toBe(main);
      const [, elementId] = (await driver.callInjected(main, 'snapshot')).split(FRAME_MARK);
      const child = driver.frame(await driver.contentFrameId(main, Number.parseInt(elementId, 10)));
      expect(child).toMatchObject({ parentId: main.frameId, facts: { origin: site.origin, url: inner } });
      expect(driver.frames().map(({ frameId }) => frameId)).toEqual([main.frameId, child.frameId]);
      expect(await driver.callInjected(child, 'isTextVisible', 'Inner')).toEqual({ result: true, frames: [] });
    });
  });

  test('keeps a frame object for as long as its document, and then refuses calls to it', async () => {
    await page.show('First');
    const first = await run(async (driver) => driver.mainFrame());
    await snapshot();
    expect(await run(async (driver) => driver.mainFrame())).toBe(first);
    await page.show('Second');
    await run(async (driver) => {
      expect(driver.mainFrame()).not.toBe(first);
      expect(driver.mainFrame().frameId).toBe(first.frameId);
      await expect(driver.callInjected(first, 'snapshot')).rejects.toBeInstanceOf(DriverError);
    });
  });

  test('serves a snapshot with its frames, whose references last as long as their document', async () => {
    const html = '<button>Outer</button><iframe srcdoc="<button>Inner</button>"></iframe>';
    await page.show(html);
    const text = await snapshot();
    expect(text).toMatch(/"Outer".*"Inner"/s);
    const first = referencesIn(text);
    expect(referencesIn(await snapshot())).toEqual(first);
    await page.show(html);
    expect(new Set([...first, ...referencesIn(await snapshot())]).size).toBe(4);
  });
});
