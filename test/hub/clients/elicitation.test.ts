// Only a required boolean that comes back true is a yes.
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { answerElicitations, ELICITING_CLIENT } from '../../support/elicitation.js';
import { native, script, tool } from '../../support/pages.js';
import { textOf } from '../../support/pagewire.js';
import { MCP_CLIENTS, startServe } from '../../support/serve.js';
import { startSite } from '../../support/site.js';

const SHOP = `${script('const seen = [];')}${native(
  tool('seen', '() => seen.splice(0)', 'annotations: { readOnlyHint: true }'),
  tool('pay', `() => void seen.push('paid')`, 'annotations: { consequentialHint: true }'),
  tool('erase', `() => void (confirm('Erase all?') && seen.push('erased'))`),
)}<form toolname=mail tooldescription=Mails
  onsubmit="event.preventDefault(); seen.push('mailed'); event.respondWith('sent')"><button>Send</button></form>`;
const TOOLS = ['pay', 'erase', 'mail'];

let site, server;
beforeAll(async () => {
  site = await startSite();
  server = await startServe([site.page(SHOP), '--confirm', 'consequential']);
});
afterAll(async () => {
  await server.close();
  site.close();
});

describe.each(Object.keys(MCP_CLIENTS))('the %s client', (kind) => {
  /** Gives one answer to the question of --confirm, of a dialog and of a form. */
  async function answering(answer) {
    const client = await server.connect(kind, ELICITING_CLIENT);
    const questions = answerElicitations(client, ...TOOLS.map(() => answer));
    const call = async (name) => textOf(await client.callTool({ name }));
    const texts = [];
    for (const name of TOOLS) texts.push(await call(name));
    expect(questions).toHaveLength(TOOLS.length);
    return { texts, seen: JSON.parse((await client.callTool({ name: 'seen' })).content[0].text) };
  }
  const withEveryField =
    (valueFor) =>
    ({ requestedSchema: { properties } }) => ({
      action: 'accept',
      content: Object.fromEntries(
        Object.entries(properties)
          .map(([name, field]) => [name, valueFor(field)])
          .filter(([, value]) => value !== undefined),
      ),
    });

  test.each([
    ['no content', () => ({ action: 'accept' })],
    ["the form's defaults", withEveryField((field) => field.default)],
    ['the text "true"', withEveryField(() => 'true')],
    ['the number 1', withEveryField(() => 1)],
  ])('has given no yes when it accepts with %s, and the person is not said to have refused', async (_, answer) => {
    const { texts, seen } = await answering(answer);
    expect(seen).toEqual([]);
    expect(texts[0]).toMatch(/^denied: .*without the person's answer/);
    expect(texts.join('\n')).not.toMatch(/said no|person answered/);
  });

  test.each([
    ['accepts with false', withEveryField(() => false)],
    ['declines with true', () => ({ action: 'decline', content: { allow: true } })],
  ])('has said no when it %s', async (_, answer) => {
    const { texts, seen } = await answering(answer);
    expect(seen).toEqual([]);
    expect(texts[0]).toContain('the person said no');
  });

  test('has said yes when the one required boolean comes back true', async () => {
    const { seen } = await answering(({ requestedSchema: { required, properties } }) => {
      expect(properties[required[0]].type).toBe('boolean');
      return { action: 'accept', content: { [required[0]]: true } };
    });
    expect(seen).toEqual(['paid', 'erased', 'mailed']);
  });
});
