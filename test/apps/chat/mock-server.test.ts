// Others' reading of the formats, as a check on that of test/support/model-formats.ts.
import { LLMock } from '@copilotkit/aimock';
import { afterAll, expect, test } from 'vitest';
import { CHAT_SCRIPT, chatTests, PAGE_SCRIPT, register } from './chat.js';

const { site, visit } = await chatTests();
const mock = new LLMock({ port: 0, host: '127.0.0.1', chunkSize: 3 });
mock.on({ predicate: ({ messages }) => messages.at(-1).role === 'tool' }, { content: 'Both are in the cart.' });
mock.onMessage('Add', {
  toolCalls: ['sencha', 'mint'].map((id) => ({ name: 'add', arguments: JSON.stringify({ id }) })),
});
const url = await mock.start();
afterAll(() => mock.stop());

test.each(['openai', 'responses', 'anthropic'])('makes parallel calls against aimock, as %s', async (provider) => {
  const chat = `<pagewire-chat endpoint="${url}" provider="${provider}" model="m"></pagewire-chat>`;
  const { send, runs } = await visit(site.page(PAGE_SCRIPT + register("{ name: 'add' }") + CHAT_SCRIPT + chat));
  expect(await send('Add two teas')).toBe('Both are in the cart.');
  expect(await runs()).toEqual([
    ['add', { id: 'sencha' }],
    ['add', { id: 'mint' }],
  ]);
});
