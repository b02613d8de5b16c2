// The folder of --site-tools, as people keep it.
import { readFileSync, renameSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { MAX_SITE_TOOL_FILE_SIZE } from '../../../src/tools/folder/guess-names.js';
import { click } from '../../automation/steps.js';
import { BROWSER_FLAGS, runPagewire } from '../../support/pagewire.js';
import { temporaryFolder } from '../../support/temporary-folder.js';
import { fileOf, filesIn, sharedSaver, takes, write } from '../saved/support.js';

const agent = sharedSaver([], { reusesTab: true });
const { folder } = agent;
const BUTTONS = ['One', 'Two'].map((name) => `<button onclick="this.after('Did ${name}')">${name}</button>`).join('');
const visit = async () => (await agent.visit(BUTTONS)).url;
const hints = async () => (await agent.visitInNewTab('Home')).hints?.join('\n') ?? '';
const custom = (name) =>
  `[{ kind: 'page', match: { url_patterns: ['${agent.site.origin}/*'] }, tool: { name: '${name}', inputSchema: { type: 'object' } }, execute: () => 1 }]`;

/** Version 1, as it was first written. Every later release has to read it, and to know it for an agent's. */
const VERSION_1 = `{
  "format": "pagewire-saved-tool",
  "version": 1,
  "name": "pick",
  "description": "About pick.",
  "url": "https://tea.test/?from={{name}}",
  "inputSchema": {
    "type": "object",
    "properties": {
      "name": {
        "type": "string"
      }
    }
  },
  "annotations": {
    "consequentialHint": true
  },
  "steps": [
    { "do": "click", "target": "button \\"{{name}}\\"" },
    { "do": "fill", "target": "Cups", "value": "2" }
  ],
  "checksum": "56e9cd66525d1edb"
}
`;

test('a tool is one readable file, in the folder of its site', async () => {
  const steps = [click('button "{{name}}"'), { do: 'fill', target: 'Cups', value: 2 }];
  await agent.save('pick', 'tea.test:443/?from={{name}}', steps, takes('name'));
  expect(filesIn(folder)).toEqual([join(folder, 'tea.test/pick.json')]);
  const version2 = VERSION_1.replace('"version": 1', '"version": 2').replace('56e9cd66525d1edb', 'ea6fd3ebf52806f4');
  expect(readFileSync(agent.pathOf('pick'), 'utf8')).toBe(version2);
});

test("a file with other line ends or layout is still the agent's to save again", async () => {
  const file = write(folder, 'moved/here.json', `\ufeff${VERSION_1.replaceAll('\n', '\r\n').replaceAll('  ', '\t')}`);
  await agent.save('pick', 'https://www.tea.test/', [click('New')]);
  expect(filesIn(folder)).toEqual([file]);
  expect(agent.stored('here').steps).toEqual([{ do: 'click', target: 'New' }]);
});

test("an agent can't overwrite what a person has written, edited or linked", async () => {
  const url = await visit();
  await agent.save('edited', url, [click('One')]);
  const site = join(agent.pathOf('edited'), '..');
  const outside = write(temporaryFolder(), 'linked.json', readFileSync(agent.pathOf('edited'), 'utf8'));
  await agent.save('linked', url, [click('One')]);
  renameSync(agent.pathOf('linked'), outside);
  symlinkSync(outside, join(site, 'linked.json'));
  write(site, 'edited.json', { ...agent.stored('edited'), annotations: { readOnlyHint: true } });
  write(folder, 'by-hand.json', fileOf('written', url, [click('One')]));
  write(site, 'broken.json', '{ "name": ');
  write(site, 'notes.json', { my: 'notes' });

  const contents = () => [...filesIn(folder), outside].map((file) => readFileSync(file, 'utf8'));
  const before = contents();
  for (const name of ['edited', 'linked', 'written', 'broken', 'notes'])
    expect(await agent.refusal(name, url, [click('Two')])).toMatch(/^denied: Nothing was saved\. .*not overwritten/);
  expect(contents()).toEqual(before);
});

test('what is added, edited or removed on disk counts at the next list or call', async () => {
  const url = await visit();
  const file = write(folder, 'a/b/press.json', fileOf('press', url, [click('One')]));
  expect(await agent.run('press')).toContain('Did One');
  write(folder, 'a/b/press.json', fileOf('press', url, [click('Two')]));
  expect(await agent.run('press')).toContain('Did Two');
  write(folder, 'code.js', `\ufeff${custom('coded')}`);
  expect(await agent.names()).toEqual(['coded', 'press']);
  rmSync(file);
  expect(await agent.fail('press')).toMatch(/^unknown_tool/);
  rmSync(folder, { recursive: true });
  expect(await agent.names()).toEqual([]);
  await agent.save('again', url, [click('One')]);
  expect(await agent.names()).toEqual(['again']);
});

test('a client that only listens hears of a new file', async () => {
  const url = await visit();
  expect(await agent.names()).toEqual([]);
  const heard = new Promise((resolve) =>
    agent.client.setNotificationHandler('notifications/tools/list_changed', resolve),
  );
  write(folder, 'press.json', fileOf('press', url, [click('One')]));
  await expect(heard).resolves.toBeDefined();
});

test('a tool is consequential unless its file says otherwise', async () => {
  const url = await visit();
  const annotationsOf = { bare: undefined, safe: { consequentialHint: false }, looks: { readOnlyHint: true } };
  for (const [name, annotations] of Object.entries(annotationsOf))
    write(folder, `${name}.json`, fileOf(name, url, [], { annotations }));
  const claimed = { name: 'claimed', description: 'Claimed.', url, steps: [] };
  expect((await agent.call('webmcp_save_tool', { ...claimed, annotations: { readOnlyHint: true } })).isError).toBe(
    true,
  );
  await agent.call('webmcp_save_tool', claimed);
  const asked = (await agent.tools()).filter(({ annotations }) => annotations.destructiveHint);
  expect(asked.map(({ name }) => name).sort()).toEqual(['bare', 'claimed']);
});

test.each([
  ['{\r\n  "steps": [],\r\n}', ':3:1: This is not JSON'],
  [{ version: 3, extra: 1 }, ':3:3: This is version 3 of the format, and this pagewire reads up to 2. Upgrade it.'],
  [{ version: undefined }, ':1:1: The file: must have "version"'],
  [{ annotations: { readonlyHint: true } }, ':9:5: annotations.readonlyHint: must'],
  [{ steps: [{ do: 'click', tagret: 'One' }] }, ':10:7: steps[0].tagret: must'],
  [{ steps: [click('e12')] }, ':8:5: Step 1 (click) has a reference'],
  [{ url: 'file:///etc/hosts' }, ':6:3: The url has to be http or https'],
  [{ name: 'good' }, 'has a tool of this name for the same site'],
])('a broken file is named with its fault, and the others load: %j', async (broken, fault) => {
  const url = await visit();
  write(folder, 'good.json', fileOf('good', url, []));
  const file = write(folder, 'torn.json', typeof broken === 'string' ? broken : fileOf('torn', url, [], broken));
  expect(await agent.names()).toEqual(['good']);
  const told = await hints();
  expect(told).toContain(file);
  expect(told).toContain(fault);
  await expect.poll(agent.stderr).toContain(fault);
  rmSync(file);
  expect(await hints()).toBe('');
});

test('a huge file, a loop of links and a file in another encoding cost only themselves', async () => {
  write(folder, 'good.json', fileOf('good', await visit(), []));
  write(folder, 'huge.js', Buffer.alloc(MAX_SITE_TOOL_FILE_SIZE + 1, ' '));
  write(folder, 'wide.js', Buffer.from(`\ufeff${custom('wide')}`, 'utf16le'));
  symlinkSync('loop', join(folder, 'loop'));
  const told = await hints();
  for (const fault of [/huge\.js: This is over \d+ bytes/, /wide\.js:1:1: .*Save the file as UTF-8/, /loop: ELOOP/])
    expect(told).toMatch(fault);
  expect(await agent.names()).toEqual(['good']);
});

test("in a large folder, the open site's files are checked at once, and the others in time", async () => {
  const url = await visit();
  for (let n = 0; n < 60; n++) write(folder, `far/${n}.json`, fileOf('far', `https://site${n}.test/`, []));
  write(folder, 'far/torn.json', fileOf('far', 'https://torn.test/', [{ do: 'jump' }]));
  write(folder, 'near/good.json', fileOf('good', url, []));
  write(folder, 'near/torn.json', fileOf('torn', url, [{ do: 'jump' }]));
  expect(await hints()).toContain(join(folder, 'near/torn.json'));
  expect(await agent.names()).toEqual(['good']);
  await expect.poll(agent.stderr).toContain(join(folder, 'far/torn.json'));
});

test("of Kernel's repository, only domains/ holds code, and other JSON is passed over", async () => {
  write(folder, 'domains/tea.test/listed.js', custom('listed'));
  write(folder, 'lib/input.js', 'function helper() {};;');
  write(folder, 'domains/tea.test/node_modules/x.js', custom('dependency'));
  write(folder, '.git/x.json', '{');
  write(folder, 'registry.json', { spec_version: 1, tools: [] });
  expect(await hints()).toBe('');
  expect(await agent.names()).toEqual(['listed']);
});

test('the commands list and call saved tools, and refuse a folder that is none or that pages can write to', async () => {
  const url = agent.site.page(BUTTONS);
  const file = write(folder, 'pick.json', fileOf('pick', url, [click('{{name}}')], { inputSchema: takes('name') }));
  const profile = temporaryFolder();
  const run = (...words) => runPagewire([...words, ...BROWSER_FLAGS, '--site-tools', folder, '--profile', profile]);
  expect((await run('list', url)).stdout).toContain('pick  (saved, consequential)');
  expect(await run('call', url, 'pick', '{"name":"Two"}')).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('Did Two'),
  });
  expect((await run('list', url, '--downloads', join(folder, 'in'))).stderr).toContain('Keep the two apart');
  for (const typed of [file, ' '])
    expect(await runPagewire(['list', url, '--site-tools', typed])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('is not a folder'),
    });
});
