import { readFileSync } from 'node:fs';
import { build } from 'esbuild';

/** Opens a page whose `<iframe>` a DOM driver can read. Puppeteer only carries the driver's messages. */
export async function openDomHost(browser, site) {
  const options = { bundle: true, write: false, format: 'iife', globalName: 'dom' };
  const { outputFiles } = await build({ ...options, entryPoints: ['src/drivers/dom/frame-host.ts'] });
  site.routes.set('/injected.js', {
    type: 'text/javascript',
    body: readFileSync('dist/playground/injected-script.js'),
  });
  const page = await browser.newPage();
  await page.goto(
    site.page(`<iframe></iframe><script>${outputFiles[0].text}
      window.host = new dom.DomFrameHost({
        mainDocument: () => document.querySelector('iframe').contentDocument,
        loadScript: async () => (await fetch('/injected.js')).text(),
      });</script>`),
  );
  return {
    toPage: (request) => page.evaluate((each) => window.host.handle(each), request),
    show: (html) =>
      page.$eval(
        'iframe',
        (frame, src) => new Promise((resolve) => Object.assign(frame, { src, onload: () => resolve() })),
        site.page(html),
      ),
  };
}

export const referencesIn = (text) => text.match(/(?<=\[)e\d+/g);
