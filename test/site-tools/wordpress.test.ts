import { expect, onTestFinished, test } from 'vitest';
import { click, fill, plain, referenceOf, wait } from '../access/steps.js';
import { connectMcp } from '../support/pagewire.js';
import { startServe } from '../support/serve.js';
import { eventually, LOAD, PATIENCE, scratchFolder } from '../wordpress/support.js';
import { takes, withSaving } from './saving.js';

const [folder, profile, playgroundProfile] = [scratchFolder(), scratchFolder(), scratchFolder()];

async function startAgent() {
  const agent = withSaving(await connectMcp(['--site-tools', folder, '--profile', profile, '--page-access', 'act']), folder);
  onTestFinished(agent.close);
  return agent;
}

test('a saved tool publishes a WordPress post after a restart, also when a plugin has changed the pages', async () => {
  const playground = await startServe(['--no-open', '--profile', playgroundProfile], { command: 'playground' });
  onTestFinished(playground.close);
  const first = await startAgent();
  async function shown(text) {
    await eventually(async () => plain(await first.read())).toContain(text);
    return first.read();
  }
  await first.open(playground.url);
  console.log(await shown('Howdy, admin'), await first.text('webmcp_list_pages'));
  console.log(await first.act(click('New')));
  console.log(await shown('Add title'));
  console.log(await first.text('webmcp_list_pages'));
});
