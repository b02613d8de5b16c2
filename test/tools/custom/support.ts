import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, afterEach, beforeAll, expect } from 'vitest';
import { createPagewire } from '../../../dist/index.js';
import { CHROMIUM, HEADLESS_TEST_FLAGS } from '../../support/chromium.js';
import { native, tool } from '../../support/pages.js';
import { startSite } from '../../support/site.js';
import { toolFile } from './sandbox-support.js';

/** A `cdp` tool whose body is the function that a test gives it. */
const BODY = '({ source, given }, context) => new Function("return " + source)()(given, context)';
/** pagewire waits a while for the tools of a page that has none. */
const OWN_TOOL = native(tool('own'));

/**
 * One pagewire, one site and one folder of tool files for a whole test file. The functions that tests give it run as
 * a tool's body or in the page, so they close over nothing.
 */
export function toolBench(optionsOf = () => ({}), pageTools = {}) {
  let kept;
  const bench = {
    async visit(route) {
      bench.page = await bench.pagewire.open(bench.site.page(typeof route === 'string' ? OWN_TOOL + route : route));
      return bench.page;
    },
    call: (name, input, options) => bench.pagewire.call(name, input, { page: bench.page.id, ...options }),
    outcome: (body, given, options) => bench.call('body', { source: `${body}`, given: given ?? {} }, options),
    async run(body, given) {
      const { status, output, errorText } = await bench.outcome(body, given);
      expect(status, errorText).toBe('completed');
      return output;
    },
    async failure(body, given) {
      const outcome = await bench.outcome(body, given);
      expect(outcome.status, JSON.stringify(outcome)).toBe('error');
      return outcome.errorText;
    },
  };

  beforeAll(async () => {
    const folder = mkdtempSync(join(tmpdir(), 'pw-'));
    const [siteTools, downloads] = [join(folder, 'tools'), join(folder, 'downloads')];
    const domain = join(siteTools, 'domains', 'tea.test');
    mkdirSync(domain, { recursive: true });
    for (const [name, execute] of Object.entries({ body: BODY, ...pageTools })) {
      const kind = name === 'body' ? 'cdp' : 'page';
      const source = toolFile({ name, kind, patterns: '["http://*/*"]', execute: `execute: ${execute}` });
      writeFileSync(join(domain, `${name}.js`), source);
    }
    Object.assign(bench, { folder, downloads, site: await startSite() });
    const { policy, ...options } = optionsOf(bench);
    const launch = options.cdp ? {} : { headless: true, browser: CHROMIUM, browserArgs: HEADLESS_TEST_FLAGS };
    bench.pagewire = createPagewire({
      ...launch,
      siteTools,
      downloads,
      ...options,
      policy: { pageAccess: 'act', ...policy },
    });
    // A browser ends with its last tab.
    await bench.visit('');
    kept = bench.page.id;
  });
  afterEach(async () => {
    const [first, ...others] = (await bench.pagewire.pages()).filter(({ id }) => id >= kept);
    kept = first.id;
    await Promise.allSettled(others.map(({ id }) => bench.pagewire.closePage(id)));
  });
  afterAll(async () => {
    await bench.pagewire.close();
    bench.site.close();
    rmSync(bench.folder, { recursive: true, force: true, maxRetries: 10 });
  });
  return bench;
}
