import { expect, test } from 'vitest';
import { MAX_MODEL_TOOLS_SIZE } from '../../../src/fronts/agent/agent.js';
import { setUp } from './agent.js';

test.each(['anthropic', 'openai'])('%s gets no more tools than fit, and is told of the rest', async (provider) => {
  const tools = Array.from({ length: 100 }, (_, index) => ({ name: `tool${index}`, description: 'x'.repeat(30_000) }));
  const events = [];
  const { agent, model } = setUp(provider, ['Hi'], tools, { onEvent: (event) => events.push(event) });
  await agent.send('Go');
  const [{ names, system }] = model.requests;
  expect(names.length).toBe(Math.floor(MAX_MODEL_TOOLS_SIZE / 30_100));
  expect(events).toContainEqual({ type: 'request', turn: 1, leftOut: 100 - names.length });
  expect(system).toContain(`The page has ${100 - names.length} more tools`);
});
