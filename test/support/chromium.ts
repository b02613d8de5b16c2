/** `npm test` finds the browser and passes it on; a bare `vitest` run takes Debian's. */
export const CHROMIUM = process.env.CHROME_PATH ?? '/usr/bin/chromium';

/** Keeps a test browser on loopback, and gives it a plain-http host. */
export const OFFLINE_FLAGS = [
  '--disable-background-networking',
  '--host-resolver-rules=MAP intranet.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1',
];

/** The benchmarks and `npm run soak` use these helpers too, and measure a browser as users have it. */
const savesCpu = Boolean(process.env.VITEST) && !process.env.SOAK_CALLS;

/** Parts of the browser's own interface, checks of its allocator, and a process kept in reserve. No page can see them. */
const UNUSED_FEATURES = [
  'AutofillServerCommunication',
  'GlobalMediaControls',
  'GwpAsanMalloc',
  'GwpAsanPartitionAlloc',
  'LensOverlay',
  'MediaRouter',
  'OptimizationHints',
  'PartitionAllocBackupRefPtr',
  'PartitionAllocSchedulerLoopQuarantine',
  'SpareRendererForSitePerProcess',
  'Translate',
];

/** Starts two helper processes fewer, and does not animate the tab strip. Renderers, site isolation and input stay as they are. */
const LOW_CPU_FLAGS = savesCpu
  ? [
      '--in-process-gpu',
      '--animation-duration-scale=0',
      '--enable-features=NetworkServiceInProcess2',
      `--disable-features=${UNUSED_FEATURES}`,
    ]
  : [];

/**
 * Headless Chromium still paints its tab strip and toolbar. This hides them, and keeps the page's usual size. The window
 * is on a second screen, since the idle mouse pointer at 0,0 would give the page a `pointermove` that no step sent.
 */
const NO_TOOLBAR_FLAGS = savesCpu
  ? ['--kiosk', '--screen-info={1280x813}{2000,0 1280x813}', '--window-position=2000,0']
  : [];

/** For a headless browser that pagewire launches in a test. */
export const HEADLESS_TEST_FLAGS = [...OFFLINE_FLAGS, ...LOW_CPU_FLAGS, ...NO_TOOLBAR_FLAGS];

/** The address bar's own pages take more time to load than all the rest of a browser's start. */
const NO_ADDRESS_BAR_PAGES = '--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup';

/** Launches a browser through Puppeteer, which stands for the user's own. */
export async function launchChromium({ webmcp = false, args = [], ...options } = {}) {
  const feature = `--${webmcp ? 'enable' : 'disable'}-features=WebMCP`;
  const sandbox = process.getuid?.() === 0 ? ['--no-sandbox'] : [];
  // With an emulated viewport, nothing depends on the window's own size.
  const window = options.defaultViewport === null || options.headless === false ? [] : NO_TOOLBAR_FLAGS;
  // Most files need only the constants above, and this is slow to load.
  const { launch } = await import('puppeteer-core');
  return launch({
    executablePath: CHROMIUM,
    args: [...OFFLINE_FLAGS, ...LOW_CPU_FLAGS, ...window, feature, NO_ADDRESS_BAR_PAGES, ...sandbox, ...args],
    ...options,
  });
}
