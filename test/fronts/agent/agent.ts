import { afterAll } from 'vitest';
import { completedOutcome, errorOutcome } from '../../../src/core/outcome.js';
import { Agent, anthropic, langserve, openai, responses } from '../../../src/fronts/agent/index.js';
import { scriptModel } from '../../support/model.js';
import { startSite } from '../../support/site.js';

const site = await startSite();
afterAll(() => site.close());

/** `definitions` may be changed later, as a page changes its tools. */
export function setUp(provider, replies, definitions = [], { body, ...options } = {}) {
  const model = scriptModel(site, provider, replies);
  const runs = [];
  const tools = {
    tools: () => definitions,
    async call(name, input, signal) {
      runs.push({ name, input, signal });
      const { execute = () => 'ok' } = definitions.find((each) => each.name === name);
      return (async () => execute(input))().then(completedOutcome, errorOutcome);
    },
  };
  const create = { openai, responses, anthropic, langserve }[provider];
  const settings = { provider: create({ endpoint: model.url, model: 'm', body }), tools, ...options };
  return { model, runs, settings, agent: new Agent(settings) };
}
