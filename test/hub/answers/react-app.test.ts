import { basename } from 'node:path';
import { buildSync } from 'esbuild';
import { beforeAll, expect, test } from 'vitest';
import { startPagewire } from '../../support/node-api.js';
import { BROWSER_FLAGS, runPagewire } from '../../support/pagewire.js';
import { sharedBridge } from '../../support/shared-bridge.js';
import { namesIn, slow } from './support.js';

const bridge = sharedBridge();
let url;

beforeAll(() => {
  const { routes, origin } = bridge.site;
  const { outputFiles } = buildSync({
    entryPoints: ['test/hub/answers/fixtures/app.tsx'],
    bundle: true,
    splitting: true,
    format: 'esm',
    jsx: 'automatic',
    define: { 'process.env.NODE_ENV': '"production"' },
    outdir: 'unwritten',
    write: false,
  });
  for (const { path, text } of outputFiles) routes.set(`/assets/${basename(path)}`, slow(80, 'text/javascript', text));
  routes.set('/api/session', slow(120, 'application/json', '{"user":"ada"}'));
  routes.set('/api/slots', slow(500, 'application/json', '["09:00","14:30"]'));
  routes.set('/clinic', '<div id=root></div><script type=module src=/assets/app.js></script>');
  url = `${origin}/clinic`;
});

test('an agent that reads each answer once books a slot, in a new browser and in a warm one', async () => {
  for (let round = 0; round < 2; round++) {
    const opened = (await bridge.open(url)).structuredContent;
    expect(namesIn(opened)).toEqual(['find_slots']);
    expect((await bridge.text('find_slots', { day: 'monday' })).split('\n')).toEqual([
      'Searching.',
      `The page went to ${url}/slots?day=monday`,
      'New tools on this page: choose_slot. No longer on this page: find_slots.',
    ]);
    expect(await bridge.text('choose_slot', { slot: '14:30' })).toMatch(/\nNew tools on this page: book\.$/);
    expect((await bridge.text('book')).split('\n')).toEqual([
      'The tool returned nothing.',
      `The page went to ${url}/confirmed`,
      'New tools on this page: cancel_booking. No longer on this page: book, choose_slot.',
    ]);
    expect(await bridge.text('cancel_booking')).toBe('Canceled.');
    await bridge.call('webmcp_close_page', { page: opened.page });
  }
});

test('a program and the command wait alike', async () => {
  const pagewire = startPagewire();
  const { id } = await pagewire.open(url);
  expect(namesIn({ tools: await pagewire.tools(id) })).toEqual(['find_slots']);
  expect((await pagewire.call('find_slots', { day: 'friday' })).notes.join()).toContain('choose_slot');

  const { stdout, stderr } = await runPagewire(['call', url, 'find_slots', '{"day":"friday"}', ...BROWSER_FLAGS]);
  expect(stdout).toBe('Searching.\n');
  expect(stderr).toMatch(/slots\?day=friday\n.*New tools on this page: choose_slot/);
  const listed = await runPagewire(['list', url, '--json', '--wait', '0', ...BROWSER_FLAGS]);
  expect(namesIn({ tools: JSON.parse(listed.stdout) })).toEqual(['find_slots']);
});
