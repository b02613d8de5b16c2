import { describe, expect, onTestFinished, test } from 'vitest';
import { chatTests } from '../../apps/chat/chat.js';
import { MODULE, SCRIPT, useBrowser } from '../../page/support.js';
import { native, script, tool } from '../../support/pages.js';
import { connectMcp } from '../../support/pagewire.js';
import { sharedBridge } from '../../support/shared-bridge.js';
import { agentForTest } from '../relay/support.js';

/** Gives the browser's registry the draft's `Tool` objects. A tool named `orphan` has lost its window. */
const DRAFT = script(`{
  const registry = ModelContext.prototype;
  const { getTools, executeTool } = registry;
  class Tool {
    #entry;
    constructor(entry) { this.#entry = entry; }
    static entryOf(tool) { return tool.#entry; }
    get name() { return this.#entry.name; }
    get title() { return this.#entry.title; }
    get description() { return this.#entry.description; }
    get origin() { return this.#entry.origin; }
    get source() { return this.name === 'orphan' ? null : this.#entry.window; }
    get annotations() { return this.#entry.annotations ?? null; }
    get inputSchema() { return this.#entry.inputSchema ?? null; }
    get outputSchema() { return this.name === 'count' ? { type: 'object', required: ['n'] } : null; }
  }
  registry.getTools = async function (...parts) { return (await getTools.apply(this, parts)).map((each) => new Tool(each)); };
  registry.executeTool = async function (tool, ...rest) { return executeTool.call(this, Tool.entryOf(tool), ...rest); };
}`);

const FORM = `<form toolname=find tooldescription=Finds toolautosubmit
  onsubmit="event.preventDefault(); event.respondWith('found ' + q.value)"><input name=q></form>`;
const ANSWERS = { bare: 'bare ran', count: '{"n":1}', find: 'found figs', inner: 'inner ran' };

function pageOn(site) {
  const count = tool('count', '() => ({ n: 1 })', `title: 'Count', annotations: { readOnlyHint: true }`);
  const child = site.page(DRAFT + native(tool('inner')));
  return `${DRAFT + native(tool('bare'), count, tool('orphan')) + FORM}<iframe src="${child}"></iframe>`;
}

async function expectAllToWork(agent) {
  await expect.poll(agent.names).toEqual(Object.keys(ANSWERS));
  expect((await agent.tools()).find(({ name }) => name === 'count')).toMatchObject({
    title: 'Count',
    annotations: { readOnlyHint: true },
  });
  for (const [name, answer] of Object.entries(ANSWERS)) expect(await agent.text(name, { q: 'figs' })).toBe(answer);
}

describe('in a launched browser', () => {
  const bridge = sharedBridge();

  test('tools, forms and frames are listed and called', async () => {
    await bridge.visit(pageOn(bridge.site));
    await expectAllToWork(bridge);
  });

  test("a site's own entry may have a source of another kind", async () => {
    const entries = [`'plugin'`, 'null'].map((source, n) => tool(`own${n}`, undefined, `origin, source: ${source}`));
    await bridge.visit(script(`navigator.modelContext = { tools: [${entries}] };`));
    await expect.poll(bridge.names).toEqual(expect.arrayContaining(['own0', 'own1']));
    expect(await bridge.text('own1')).toBe('own1 ran');
  });
});

describe("in the user's browser", () => {
  const world = useBrowser({ webmcp: true });

  test('attached, without the interceptor', async () => {
    await world.open(pageOn(world.site));
    const agent = await connectMcp(['--cdp', new URL(world.browser.wsEndpoint()).port], { browserFlags: [] });
    onTestFinished(agent.close);
    await expectAllToWork(agent);
  });

  test('over the relay', async () => {
    const agent = await agentForTest([world.site.origin]);
    await world.open(pageOn(world.site) + SCRIPT.replace('src', `data-relay-port="${agent.port}" src`));
    await expectAllToWork(agent);
  });

  test("the library's readers", async () => {
    const page = await world.open(pageOn(world.site) + MODULE);
    const outputs = await page.evaluate(async () => {
      const outputs = {};
      for (const { name } of await lib.settledTools()) outputs[name] = (await lib.callTool(name, { q: 'figs' })).output;
      return outputs;
    });
    expect(outputs).toEqual({ ...ANSWERS, count: { n: 1 } });
    const schemas = await page.evaluate(async () => (await lib.listTools()).flatMap((each) => each.outputSchema ?? []));
    expect(schemas).toEqual([{ type: 'object', required: ['n'] }]);
  });
});

describe('in the chat', async () => {
  const { site, open } = await chatTests({ webmcp: true });

  test('with a tool that another origin exposes', async () => {
    const exposing = `document.modelContext.registerTool(${tool('far')}, { exposedTo: ['${site.origin}'] })`;
    const frame = `<iframe allow="tools" src="${site.page(DRAFT + script(exposing), site.otherSite)}"></iframe>`;
    const callAll = ({ names }) => ({ calls: names.map((name) => ({ name, args: { q: 'figs' } })) });
    const chat = await open(pageOn(site) + frame, [callAll, { text: 'Done' }]);
    await chat.send();
    const texts = chat.model.requests[1].results.map(({ text }) => text);
    expect(texts.sort()).toEqual([...Object.values(ANSWERS), 'far ran'].sort());
  });
});
