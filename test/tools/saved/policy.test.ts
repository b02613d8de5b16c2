// What the user's policy, and a person's yes, mean for saved tools.
import { describe, expect, onTestFinished, test } from 'vitest';
import { inspectorIn } from '../../apps/inspector/inspector-page.js';
import { click, fill } from '../../automation/steps.js';
import { launchChromium } from '../../support/chromium.js';
import { APPROVAL, answerElicitations, ELICITING_CLIENT } from '../../support/elicitation.js';
import { followEvents } from '../../support/events.js';
import { connectMcp } from '../../support/pagewire.js';
import { startServe } from '../../support/serve.js';
import { startSite } from '../../support/site.js';
import { temporaryFolder } from '../../support/temporary-folder.js';
import { fileOf, filesIn, sharedSaver, takes, withSaving, write } from './support.js';

const FORM = `<label>User <input></label> <label>Word <input type=password></label> <button onclick="this.after('Did it')">Go</button>`;
const STEPS = [fill('User', '{{user}}'), fill('Word', '{{word}}'), click('Go')];

async function siteWithTool() {
  const [site, folder] = [await startSite(), temporaryFolder()];
  onTestFinished(site.close);
  const url = site.page(FORM);
  write(folder, 'go.json', fileOf('go', url, STEPS, { inputSchema: takes('user', 'word') }));
  return { site, folder, url };
}

test.each([
  [['--page-access', 'read'], '--page-access', '--page-access'],
  [['--allow-tool', 'go'], '--page-access', '--page-access'],
  [['--page-access', 'act', '--read-only'], '--read-only', '--read-only'],
  [['--page-access', 'act', '--deny-tool', 'go,webmcp_save_tool'], '--deny-tool', '--deny-tool'],
  [['--page-access', 'act', '--deny-tool', 'webmcp_act'], undefined, '--deny-tool'],
])('with %j, a call is refused by %s and saving by %s', async (flags, againstCall, againstSaving) => {
  const { folder, url } = await siteWithTool();
  const agent = withSaving(await connectMcp(['--site-tools', folder, ...flags]), folder);
  onTestFinished(agent.close);
  const { tools, hints = [] } = (await agent.open(url)).structuredContent;
  expect(tools).toHaveLength(againstCall ? 0 : 1);
  expect(hints.join().includes('This site has saved tools')).toBe(againstCall === '--page-access');
  expect(await agent.text('webmcp_call_tool', { name: 'go' })).toContain(againstCall ?? 'Did it');
  expect(await agent.refusal('other', url, [click('Go')])).toContain(againstSaving);
  expect((await agent.client.listTools()).tools.map(({ name }) => name)).not.toContain('webmcp_save_tool');
});

test('a tool is saved and called in a browser that pagewire attached to', async () => {
  const [{ folder, url }, browser] = await Promise.all([siteWithTool(), launchChromium()]);
  onTestFinished(() => browser.close());
  const tab = await browser.newPage();
  await tab.goto(url);
  const flags = ['--site-tools', folder, '--page-access', 'act'];
  const agent = withSaving(await connectMcp(flags, { browserFlags: ['--cdp', browser.wsEndpoint()] }), folder);
  onTestFinished(agent.close);
  expect(await agent.names()).toEqual(['go']);
  await agent.save('sign', url, [fill('User', '{{user}}')], takes('user'));
  await agent.run('sign', { user: 'Ana' });
  expect(await tab.$eval('input', ({ value }) => value)).toBe('Ana');
});

test('without a folder, saving is not listed, and a call names the flag', async () => {
  const agent = withSaving(await connectMcp());
  onTestFinished(agent.close);
  expect((await agent.client.listTools()).tools.map(({ name }) => name)).not.toContain('webmcp_save_tool');
  expect(await agent.refusal('go', 'https://tea.test/', [])).toContain('--site-tools <dir>');
});

describe('with --confirm consequential and --allow-site', () => {
  const agent = sharedSaver(['--confirm', 'consequential', '--page-access', 'act', '--allow-site', 'localhost'], {
    clientOptions: ELICITING_CLIENT,
  });

  test('the person is asked before a tool is saved, and once before each call', async () => {
    const { url } = await agent.visit(FORM);
    const questions = answerElicitations(agent.client, 'decline', 'accept', 'decline', 'accept');
    expect(await agent.refusal('go', url, STEPS, takes('user', 'word'))).toContain('said no');
    expect(filesIn(agent.folder)).toEqual([]);
    await agent.save('go', url, STEPS, takes('user', 'word'));
    expect(await agent.fail('go', { user: 'ana' })).toContain('said no');
    expect(await agent.run('go', { user: 'ana' })).toContain('Did it');
    expect(questions.map((question) => question.split('\n')[0])).toEqual(
      ['webmcp_save_tool', 'webmcp_save_tool', 'go', 'go'].map(
        (name) => `Allow one call of "${name}" on ${agent.site.origin}?`,
      ),
    );
  });

  test('a target is not looked up in a frame of a site that is not allowed', async () => {
    const rows =
      '<table><tr><td>Secret row<td><button>Remove</button><tr><td>Other row<td><button>Keep</button></table>';
    const { url } = await agent.visit(`<iframe src="${agent.site.page(rows, agent.site.otherSite)}"></iframe>`);
    answerElicitations(agent.client, 'accept');
    expect(await agent.save('remove', url, [click('Remove')])).not.toContain('Secret row');
    expect(agent.stored('remove').steps).toEqual([click('Remove')]);
  });

  test('a yes is void when the file has changed meanwhile', async () => {
    const { url } = await agent.visit(FORM);
    write(agent.folder, 'go.json', fileOf('go', url, []));
    agent.client.setRequestHandler('elicitation/create', async () => {
      write(agent.folder, 'go.json', fileOf('go', url, [click('Go')]));
      return APPROVAL;
    });
    expect(await agent.fail('go')).toContain('their yes is void');
  });

  test('no tool is saved for another site, nor led to one', async () => {
    const elsewhere = agent.site.page(FORM, agent.site.otherSite);
    expect(await agent.refusal('go', elsewhere, [])).toContain('--allow-site');
    await agent.visit('Home');
    const onwards = agent.site.page((_, response) => response.writeHead(302, { location: elsewhere }).end());
    write(agent.folder, 'go.json', fileOf('go', onwards, [click('Go')], { annotations: { consequentialHint: false } }));
    expect(await agent.fail('go')).toContain('--allow-site');
  });
});

test('REST marks a saved tool and calls it, and the log keeps no password', async () => {
  const { folder, url } = await siteWithTool();
  const server = await startServe(['--site-tools', folder]);
  onTestFinished(server.close);
  await server.open(url);
  expect(await server.tools()).toMatchObject([{ tool: { name: 'go', description: 'About go. (a saved tool)' } }]);
  const { body } = await server.invoke('go', { user: 'ana', word: 'hunter-22' });
  expect(body).toMatchObject({ status: 'completed', output: expect.stringContaining('Did it') });
  await server.invoke('go', { user: 'ana', wrod: 'hunter-22' });
  const client = await server.connect();
  await client.callTool({ name: 'webmcp_save_tool', arguments: fileOf('bad', url, [fill('Word', 'hunter-22')]) });

  const log = await followEvents(server, '/inspector/updates');
  const { calls } = JSON.parse(log.text().split('\n')[0]);
  expect(calls.map(({ tool }) => tool)).toEqual(['go', 'go', 'webmcp_save_tool']);
  expect(JSON.parse(calls[0].input)).toEqual({ user: 'ana', word: '(not logged)' });
  expect(JSON.stringify(calls)).not.toContain('hunter-22');
});

test('the inspector shows a tool as saved, names a broken file, and calls the tool', async () => {
  const { folder, url } = await siteWithTool();
  write(folder, 'torn.json', '{ "steps": [ }');
  const [server, browser] = await Promise.all([startServe(['--site-tools', folder, url]), launchChromium()]);
  onTestFinished(() => browser.close().finally(server.close));
  const tab = await browser.newPage();
  await tab.goto(server.inspectorLink);
  const inspector = inspectorIn(tab);
  await inspector.choose('go');
  expect(await inspector.texts('.pages li .badge')).toEqual(['saved']);
  expect((await inspector.texts('.detail')).join()).toContain(`Saved in ${filesIn(folder).sort()[0]}.`);
  await inspector.click('.detail button', 'Call');
  await expect.poll(async () => (await inspector.texts('.detail')).join()).toContain('Did it');
  await inspector.show('Findings');
  await expect
    .poll(async () => (await inspector.texts('.findings')).join())
    .toContain('torn.json:1:14: This is not JSON');
});
