import { expect, test } from 'vitest';
import { MAX_TOOLS_PER_DOCUMENT } from '../../../src/core/sanitize-tools.js';
import { native, ownRegistry, script, tool } from '../../support/pages.js';
import { sharedBridge } from '../../support/shared-bridge.js';

const bridge = sharedBridge();

/** The browser's list is held back until the page calls `answer`. */
const SILENT = script(`{
  const { getTools } = ModelContext.prototype, answered = new Promise((done) => { window.answer = done; });
  ModelContext.prototype.getTools = function () { return answered.then(() => getTools.call(this)); };
}`);
const FORM = '<form toolname=subscribe tooldescription=Subscribes></form>';
const namesOf = ({ tools }) => tools.map(({ name }) => name).sort();

test('a frame whose native list is silent still has all its tools, and no fault', async () => {
  const details = `title: 'Weigh', annotations: { destructiveHint: true }, inputSchema: { type: 'object', required: ['grams'] }`;
  const tools = native(tool('weigh', '({ grams }) => grams + " g"', details), tool('weigh'), tool('no name'));
  const child = bridge.site.page(SILENT + tools + ownRegistry(tool('own')));
  const opened = await bridge.visit(`<iframe src="${child}"></iframe>`);
  expect(namesOf(opened)).toEqual(['own', 'weigh']);
  expect(JSON.stringify(opened)).not.toContain('may be missing');
  expect((await bridge.tools()).find(({ name }) => name === 'weigh')).toMatchObject({
    title: 'Weigh',
    annotations: { destructiveHint: true },
    inputSchema: { required: ['grams'] },
  });
  expect([await bridge.text('weigh', { grams: 5 }), await bridge.text('own')]).toEqual(['5 g', 'own ran']);
});

test('tools come and go meanwhile', async () => {
  const swap = `() => { life.abort(); document.modelContext.registerTool(${tool('second')}); }`;
  await bridge.visit(
    SILENT +
      script(`const life = new AbortController(); document.modelContext.registerTool(${tool('first', swap)}, life);`),
  );
  await bridge.call('first');
  expect(await bridge.names()).toEqual(['second']);
});

test("a tool is called although the browser's registerTool never answers either", async () => {
  // The interceptor follows the browser's promise through its `then`.
  const register = `const { then } = Promise.prototype;
    Promise.prototype.then = () => new Promise(() => {});
    document.modelContext.registerTool(${tool('pending')});
    Promise.prototype.then = then;`;
  await bridge.visit(SILENT + script(`document.modelContext; ${register}`));
  expect(await bridge.text('pending')).toBe('pending ran');
});

test('a form is said to be missing until the browser answers, and then is there', async () => {
  const opened = await bridge.visit(SILENT + FORM + native(tool('release', '() => answer()')));
  expect(namesOf(opened)).toEqual(['release']);
  expect(JSON.stringify(opened)).toContain('may be missing');
  await bridge.call('release');
  await expect.poll(bridge.names).toEqual(['release', 'subscribe']);
  expect(await bridge.text('webmcp_list_tools')).not.toContain('may be missing');
});

test('a list that is merely long loses nothing', async () => {
  const many = `for (let n = 1; n < ${MAX_TOOLS_PER_DOCUMENT}; n++)
    document.modelContext.registerTool({ name: 't' + n, description: 'One of many.', execute: () => n });`;
  await bridge.visit(FORM + script(many));
  await expect.poll(async () => (await bridge.names()).length, { timeout: 15_000 }).toBe(MAX_TOOLS_PER_DOCUMENT);
  expect(await bridge.text('t4999')).toBe('4999');
});
