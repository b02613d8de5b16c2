import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { matchPatternForOrigin } from '../../src/util/origin.js';
import { launchChromium } from './chromium.js';
import { connectMcp, runPagewire } from './pagewire.js';
import { freePort } from './site.js';

/** Default flags of Puppeteer that a user's browser does not have. */
const PUPPETEER_ONLY_FLAGS = [
  '--disable-extensions',
  '--disable-background-timer-throttling',
  '--disable-backgrounding-occluded-windows',
  '--disable-renderer-backgrounding',
  '--disable-popup-blocking',
];

/** Runs `pagewire extension` in a new home folder, and starts a browser with it. The result acts as that user. */
export async function installExtension({ origins = [], flags = [], bin, ...launch } = {}) {
  const home = mkdtempSync(join(tmpdir(), 'pw-'));
  const [env, folder, port] = [{ HOME: home, USERPROFILE: home }, join(home, 'pagewire-extension'), await freePort()];
  let agents = [];

  /** Runs `cut`, and waits until each agent has seen its connection drop. An earlier call would be `outcome_unknown`. */
  async function disconnectAgents(cut) {
    const breaks = (agent) => agent.stderr().split('is disconnected').length;
    const linked = agents.filter(
      (agent) => agent.client.transport && agent.stderr().split('is connected').length > breaks(agent),
    );
    const before = linked.map(breaks);
    await cut();
    while (linked.some((agent, index) => breaks(agent) === before[index])) await sleep(5);
  }

  const user = {
    env,
    folder,
    port,
    run: (...args) => runPagewire(['extension', ...args], { env: { ...process.env, ...env }, bin }),

    async startBrowser() {
      user.browser = await launchChromium({
        pipe: true,
        defaultViewport: null,
        userDataDir: join(home, 'profile'),
        ignoreDefaultArgs: PUPPETEER_ONLY_FLAGS,
        args: [`--load-extension=${folder}`, '--enable-unsafe-extension-debugging', '--window-size=1000,800'],
        ...launch,
      });
      const worker = await user.browser.waitForTarget((target) => target.url().endsWith('/worker.js'));
      user.id = new URL(worker.url()).host;
      const hasScripts = async () => (await chrome.scripting.getRegisteredContentScripts()).length;
      if (origins.length) await user.inOwnPage((page) => page.waitForFunction(hasScripts, { polling: 20 }));
    },

    /** `pagewire mcp --extension` behind the official client. */
    async connect(more = [], options) {
      const given = { env, bin, browserFlags: [], ...options };
      const agent = await connectMcp(['--extension', '--port', `${port}`, ...more], given);
      agents.push(agent);
      return { ...agent, pages: async () => JSON.parse(await agent.said('webmcp_list_pages')).pages };
    },

    async visit(url) {
      const page = await user.browser.newPage();
      await page.goto(url);
      return page;
    },

    /** Runs `work` in an extension page, which has the `chrome` APIs. A debugger would keep the service worker alive. */
    async inOwnPage(work, url = `chrome-extension://${user.id}/icon-32.png`) {
      const page = await user.browser.newPage({ background: true });
      await page.goto(url);
      return work(page).finally(() => page.close());
    },
    evaluate: (...script) => user.inOwnPage((page) => page.evaluate(...script)),

    /** Presses the extension's button in that tab. */
    async openPopup(page) {
      await page.bringToFront();
      const session = await user.browser.target().createCDPSession();
      const { targetInfos } = await session.send('Target.getTargets', { filter: [{ type: 'tab' }] });
      const { targetId } = targetInfos.findLast(({ url }) => url === page.url());
      const earlier = new Set(user.browser.targets());
      await session.send('Extensions.triggerAction', { id: user.id, targetId });
      const isPopup = (target) => target.url().endsWith('/popup.html') && !earlier.has(target);
      return panelOf(await user.browser.waitForTarget(isPopup));
    },

    async questionWindow() {
      return panelOf(await user.browser.waitForTarget((target) => target.url().endsWith('/consent.html')));
    },

    /** Grants the host permission, since no automation can press Allow in the browser's own prompt. */
    grant: (origin) =>
      user.inOwnPage(
        (page) =>
          page.evaluate(
            (...host) => chrome.developerPrivate.addHostPermission(...host),
            user.id,
            matchPatternForOrigin(origin),
          ),
        'chrome://extensions',
      ),

    async stopWorker() {
      const session = await user.browser.target().createCDPSession();
      const { targetInfos } = await session.send('Target.getTargets');
      const { targetId } = targetInfos.find(({ url }) => url.endsWith('/worker.js'));
      const hasStopped = new Promise((resolve) => user.browser.once('targetdestroyed', resolve));
      await disconnectAgents(() => Promise.all([hasStopped, session.send('Target.closeTarget', { targetId })]));
    },
    closeBrowser: () => disconnectAgents(() => user.browser.close()),

    async closeAgents({ except } = {}) {
      const closing = agents.filter(({ pid }) => pid !== except?.pid);
      agents = agents.filter((agent) => !closing.includes(agent));
      await Promise.all(closing.map((agent) => agent.close()));
    },
    async close() {
      await user.closeAgents();
      await user.browser?.close();
      rmSync(home, { recursive: true, force: true, maxRetries: 10 });
    },
  };

  const { code, stderr } = await user.run(
    '--port',
    `${port}`,
    ...origins.flatMap((each) => ['--allow-origin', each]),
    ...flags,
  );
  if (code) throw new Error(stderr);
  await user.startBrowser();
  return user;
}

async function panelOf(target) {
  const page = await target.asPage();
  await page.waitForSelector('main');
  return Object.assign(page, {
    text: () => page.evaluate('document.body.innerText'),
    press: async (name) => (await page.waitForSelector(`::-p-aria([name="${name}"][role="button"])`)).click(),
  });
}
