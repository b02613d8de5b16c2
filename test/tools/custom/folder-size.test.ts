import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { MAX_SITE_TOOLS_SIZE } from '../../../src/tools/folder/folder.js';
import { MAX_SITE_TOOL_FILE_SIZE } from '../../../src/tools/folder/guess-names.js';
import { SiteTools } from '../../../src/tools/folder/site-tools.js';
import { temporaryFolder } from '../../support/temporary-folder.js';

await vi.hoisted(async () =>
  (await import('../../support/limits.js')).setLimits({ MAX_SITE_TOOL_FILE_SIZE: 10_000, MAX_SITE_TOOLS_SIZE: 45_000 }),
);

test('files that are each within the limit do not add up past that of the folder', () => {
  const folder = temporaryFolder();
  const padded = (size) => JSON.stringify(['x'.repeat(size - 4)]);
  for (let [left, index] = [MAX_SITE_TOOLS_SIZE, 10]; left > 0; left -= MAX_SITE_TOOL_FILE_SIZE)
    writeFileSync(join(folder, `${index++}.json`), padded(Math.min(left, MAX_SITE_TOOL_FILE_SIZE)));
  writeFileSync(join(folder, 'last.json'), '{}');
  const tools = new SiteTools(folder, () => {});
  onTestFinished(() => tools.close());
  const recipe = {
    name: 'brew',
    description: 'Brews.',
    url: 'https://tea.test/',
    inputSchema: { type: 'object' },
    steps: [],
  };
  expect(() => tools.save(recipe)).toThrow("the folder's tools are over the limit");
  expect(tools.faults()).toEqual([expect.stringMatching(/last\.json.*over the limit/)]);
  rmSync(join(folder, '10.json'));
  expect([tools.save(recipe).recipe.name, tools.faults()]).toEqual(['brew', []]);
});
