// Points, selectors, modifier keys, `type`, `answer`, `optional` and `collect` in saved tools, and in files of version 1.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { displaySteps } from '../../../src/tools/page/display-steps.js';
import { planReplay } from '../../../src/tools/saved/recipe/plan.js';
import { findStepSyntaxError } from '../../../src/tools/saved/recipe/step-syntax.js';
import { maskTypedArguments } from '../../../src/tools/saved/replay.js';
import { MASK_TEXT } from '../../../src/util/secret-mask.js';
import { click, referenceOf } from '../../automation/steps.js';
import { withLimits } from '../../support/limits.js';
import { fileOf, sharedSaver, takes, write } from './support.js';

const agent = sharedSaver([], { reusesTab: true, env: withLimits({ MIN_LIST_QUIET_MS: 100 }) });
const LOG = `<p id="log"></p><script>const say = (text) => log.append(text + '; ')</script>`;

test('each new step is saved and replayed', async () => {
  const { url } = await agent.visit(`<div style="height:50px" onclick="say('at ' + event.clientX)">Canvas</div>
    <button ondblclick="say('double')" oncontextmenu="say('right'); return false" onclick="event.shiftKey && say('shift')">File</button>
    <input aria-label="Note" value="a" onkeyup="say(this.value)"><button onclick="say(prompt('Name'))">Rename</button>
    <b data-id='x"], b' onclick="say('chosen')">One</b><b data-id="x">Two</b>
    <table><tr><td>Filter<td>None</table><table><tr><th>Tea<tr><td>Assam</table>${LOG}`);
  const file = referenceOf(await agent.read(), 'button "File"');
  const [, table] = (await agent.failure({ do: 'collect', target: 'table' })).match(/e\d+(?= table)/g);
  await agent.act({ do: 'double_click', target: file }, { do: 'collect', target: table });
  const steps = [
    { do: 'click', target: 'Accept cookies', optional: true },
    { do: 'double_click', target: file },
    { do: 'right_click', target: file },
    click(file, 'Shift'),
    { do: 'type', target: 'Note', value: '{{note}}' },
    { do: 'click', target: 'Rename', answer: '{{name}}' },
    click('at {{x}},20'),
    click('css=[data-id="{{id}}"]'),
    { do: 'collect', target: table },
  ];
  const schema = takes('note', 'name', 'id');
  await agent.save('all', url, steps, { properties: { ...schema.properties, x: { type: 'number' } } });
  expect(agent.stored('all').steps).toMatchObject(
    steps.map(({ target: _, ...rest }) => JSON.parse(JSON.stringify(rest))),
  );
  const answer = await agent.run('all', { note: 'b', name: 'Spring', x: 33, id: 'x"], b' });
  expect(answer).toMatch(/Step 1.*passed over/);
  expect(answer).toContain('| Tea |\n| --- |\n| Assam |');
  expect(await agent.read()).toContain('double; right; shift; ab; Spring; at 33; chosen;');
});

test('in a file of version 1, such targets are names and the value of a click only decides whether it runs', async () => {
  const names = ['css=b', 'at 5,5', 'at 9,30', 'Gift'];
  const url = agent.site.page(
    names.map((name) => `<button onclick="say(event.shiftKey ? 'shift' : this.innerText)">${name}</button>`).join('') +
      LOG,
  );
  const steps = [click('css=b', 'Shift'), click('at 5,5'), click('at {{time}},30'), click('Gift', '{{gift}}')];
  write(agent.folder, 'old.json', fileOf('old', url, steps, { inputSchema: takes('time', 'gift') }));
  await agent.visit('Start');
  await agent.run('old', { time: '9' });
  expect(await agent.read()).toMatch(/css=b; at 5,5; at 9,30;$/);
  await agent.run('old', { gift: 'Shift' });
  expect(await agent.read()).toMatch(/css=b; at 5,5; Gift;$/);
});

test('a password is not saved as typed text or as an answer', async () => {
  const { url } = await agent.visit('<input type="password" aria-label="Key"><button>Unlock</button>');
  await agent.act({ do: 'type', target: 'Key', value: 'hunter-22' });
  const refusalOf = (step) => agent.refusal('unlock', url, [step]);
  expect(await refusalOf({ do: 'type', target: 'Key', value: 'other' })).toContain('types into a password field');
  expect(await refusalOf({ ...click('Unlock'), answer: 'hunter-22' })).toContain('was typed into a password field');
  expect(await refusalOf({ ...click('Change password'), answer: 'other' })).toContain('answer with a password');
  await agent.save('unlock', url, [{ do: 'type', target: 'Key', value: '{{key}}' }], takes('key'));
});

test('the log has neither typed text nor an answer, and the person is shown both', () => {
  const steps = [
    { do: 'type', value: '{{a}}' },
    { do: 'click', target: 'Go', answer: '{{b}}', optional: true },
  ];
  const shown = displaySteps({ steps }, '', new Set());
  expect(shown('log').steps).toMatchObject([{ value: MASK_TEXT }, { answer: MASK_TEXT, optional: true }]);
  expect(shown('person').steps).toMatchObject(steps);
  const logged = (known) => maskTypedArguments({ steps, inputSchema: takes('a', 'b') }, { a: '1', b: '2' }, known);
  expect(logged(new Set())).toEqual({ a: MASK_TEXT, b: MASK_TEXT });
  expect(logged(new Set([0, 1]))).toEqual({ a: '1', b: MASK_TEXT });
});

test.each([
  [{ do: 'wait', value: 'Hi', optional: true }, "can't be optional"],
  [{ do: 'press', value: 'Enter', optional: true }, "can't be optional"],
  [{ ...click('at 1,2'), optional: true }, "can't be optional"],
  [{ do: 'collect', target: 'table', answer: 'x' }, "can't have an answer"],
  [{ do: 'collect', target: 'table', value: 'at 1,2' }, "can't take a point"],
  [{ do: 'collect' }, 'needs a target'],
  [click('Go', 'Control+A'), 'can hold only'],
  [click('css= '), 'Write a selector'],
])('%j is malformed', (step, cause) => expect(findStepSyntaxError(step)).toContain(cause));

test('a space can be typed, and empty options are no mistake', () => {
  expect(findStepSyntaxError({ do: 'type', value: ' ' })).toBeUndefined();
  expect(findStepSyntaxError({ do: 'wait', value: 'Hi', optional: false, answer: '' })).toBeUndefined();
});

test('an argument never becomes syntax in a target', () => {
  const targetOf = (target, a) =>
    planReplay({ url: 'https://tea.example/', inputSchema: takes('a'), steps: [click(target)] }, { a }).steps[0].target;
  expect(['css=b', 'at 1,2'].map((a) => targetOf('{{a}}', a))).toEqual(['"css=b"', '"at 1,2"']);
  expect(targetOf('css=#{{a}} :nth-child({{a}})', '12')).toBe('css=#\\31 2 :nth-child(12)');
  fc.assert(
    fc.property(fc.string({ unit: 'grapheme', maxLength: 10 }), (rest) => {
      const [, escaped] = /^css=\[a="((?:\w|\\[\da-f]+ )*)"\]$/.exec(targetOf('css=[a="{{a}}"]', `"${rest}`));
      expect(escaped.replace(/\\([\da-f]+) /g, (_, hex) => String.fromCodePoint(Number(`0x${hex}`)))).toBe(`"${rest}`);
    }),
  );
});
