// A malformed step is refused before the first step runs, wherever the steps come from.
import { expect, test } from 'vitest';
import { findStepSyntaxError } from '../../../src/tools/saved/recipe/step-syntax.js';
import { counted } from '../../automation/calls.js';
import { check, click, drag, press, scroll } from '../../automation/steps.js';
import { fileOf, sharedSaver, takes, write } from './support.js';

const agent = sharedSaver();

const MALFORMED = [
  [press('Entr'), '"Entr" is no key'],
  [press('a+b'), 'presses one key'],
  [scroll(undefined, 'sideways'), 'up, down, left'],
  [check('Gift', 'false'), 'Use uncheck'],
  [click('button "Pay" in Ana'), 'malformed target'],
  [click('button "Pay'), 'malformed target'],
  [drag('Pay', 'button "Bin" 4 of 3'), 'from 1 to the count'],
];

test('webmcp_act runs no step, and webmcp_save_tool saves nothing', async () => {
  const url = agent.site.page(`<button onclick="this.after('Paid')">Pay</button>`);
  await agent.open(url);
  for (const [step, cause] of MALFORMED) {
    for (const answer of [
      await agent.failure(click('Pay'), step),
      await agent.refusal('pay', url, [click('Pay'), step]),
    ]) {
      expect(answer).toMatch(/(No step was run: s|Nothing was saved. S)tep 2/);
      expect(answer).toContain(cause);
    }
  }
  expect(await agent.read()).not.toContain('Paid');
});

test('a file with such a step is named as broken, and an argument is checked before the start page is opened', async () => {
  const { url, requests } = counted(agent.site, '<button>Pay</button>');
  write(agent.folder, 'bad.json', fileOf('bad', url, [click('Pay'), press('Entr')]));
  await agent.save('look', url, [click('Pay'), scroll(undefined, '{{way}}')], takes('way'));
  expect(JSON.stringify(await agent.open(url))).toMatch(/bad\.json.*Step 2 \(press\)/);
  expect(await agent.fail('look', { way: 'sideways' })).toContain('not called: with that way, step 2 (scroll) needs');
  expect(requests).toHaveLength(1);
});

test.each(['Say "hi" in English', 'link "Home" was removed', '"button "Pay" in Ana"', 'button ""', '5" nails', 'e12'])(
  '%s is a target',
  (target) => expect(findStepSyntaxError(click(target))).toBeUndefined(),
);
