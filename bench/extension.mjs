// A call through the extension beside a relayed one: the same client, browser and tools.
import { connectMcp, freePort, installExtension, startSite } from './support/harness.mjs';
import { callerFor, compareCalls, toolsOn } from './support/short-and-long.mjs';

export default async function extension() {
  const site = await startSite();
  const user = await installExtension({ origins: [site.origin] });
  const port = await freePort();
  const relay = await connectMcp(['--relay', '--port', port, '--allow-origin', site.otherSite], { env: user.env });
  /** Each tab has a window of its own, so that neither is in the background. */
  const open = async (url) => (await user.browser.newPage({ type: 'window' })).goto(url);
  try {
    const library = `<script src="/dist/pagewire.page.js" data-relay-port="${port}"></script>`;
    await open(site.page(toolsOn('document')));
    await open(site.page(library + toolsOn('document'), site.otherSite));
    const calls = [await callerFor((await user.connect()).client), await callerFor(relay.client)];
    console.table(await compareCalls(['extension', 'relay'], calls));
  } finally {
    await relay.close();
    await user.close();
    site.close();
  }
}
