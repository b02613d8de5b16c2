// What people do besides asking and waiting: they stop, click twice, change their minds, and use a phone.
import { expect, test } from 'vitest';
import { MAX_SILENCE_BEFORE_HINT_MS } from '../../../src/apps/chat/status-line.js';
import { MIN_QUESTION_SHOWN_MS } from '../../../src/core/approval.js';
import { findAccessibilityViolations } from '../../support/accessibility.js';
import { chatTests, PAGE_SCRIPT, register, withheld } from './chat.js';

const { open } = await chatTests({ reusesTab: true });
const WORDY = 'Pays for the teas in the cart with the saved card, and has them sent to the saved address.';
const PAY =
  PAGE_SCRIPT +
  register(`{ name: 'pay', description: '${WORDY}', annotations: { consequentialHint: true } }`, "{ name: 'look' }");
const pay = (sum) => ({ name: 'pay', args: { sum } });
const HALF = { text: 'Half and more', holdAt: 2 };

async function doubleClick({ page, part }, name) {
  const { x, y } = await (await page.$(part(name))).clickablePoint();
  await page.mouse.click(x, y);
  // Between a person's two clicks, the page is drawn anew.
  await page.evaluate(() => new Promise((drawn) => requestAnimationFrame(() => requestAnimationFrame(drawn))));
  await page.mouse.down({ clickCount: 2 });
  await page.mouse.up({ clickCount: 2 });
  return () => page.mouse.click(x, y);
}

test.each([
  ['stopped', HALF, 'You stopped this answer.'],
  ['cut', { text: HALF.text, errorAt: 2 }, 'This answer was not finished.'],
  ['out of tokens', { text: 'Half an', finish: 'length' }, 'The answer was cut off at its length limit.'],
])('an answer that is %s stays marked, through the next question and a reload', async (how, reply, mark) => {
  const { page, type, click, texts, model, isShown } = await open('', [reply, 'Noon.']);
  await type('Empty the cart');
  await expect.poll(() => texts('assistant')).toEqual(['Half an']);
  if (how === 'stopped') await click('stop');
  await expect.poll(() => isShown('stop')).toBe(false);
  await type('What time is it?');
  await expect.poll(() => texts('assistant')).toEqual(['Half an', 'Noon.']);
  expect(await texts('ending')).toEqual([mark]);
  expect(model.requests[1].turns[1].text.includes('withdrawn')).toBe(reply.finish === undefined);
  await page.reload();
  expect([await texts('assistant'), await texts('ending')]).toEqual([['Half an', 'Noon.'], [mark]]);
});

test.each([
  ['stopped', withheld('Too late.'), 'stop'],
  ['failed', { status: 500 }],
])('a question that has %s is withdrawn by the next, also after a reload', async (_, reply, button) => {
  const { page, type, click, texts, model } = await open('', [reply, 'Noon.']);
  await type('Empty the cart');
  await expect.poll(() => model.requests).toHaveLength(1);
  if (button) await click(button);
  await expect.poll(() => texts(button ? 'ending' : 'notice')).toHaveLength(1);
  await page.reload();
  await type('What time is it?');
  await expect.poll(() => texts('assistant')).toEqual(['Noon.']);
  expect(model.requests[1].turns.map(({ text }) => text)).toEqual([
    'Empty the cart',
    expect.stringContaining('withdrawn'),
    'What time is it?',
  ]);
});

test('a double click on Send sends once, and so does a slow one', async () => {
  const reply = withheld('Hello.');
  const chat = await open('', [reply]);
  await chat.page.type(chat.part('input'), 'Hi');
  const clickAgain = await doubleClick(chat, 'send');
  await clickAgain();
  reply.give();
  await expect.poll(() => chat.texts('message')).toEqual(['Hi', 'Hello.']);
  expect([chat.model.requests.length, await chat.texts('ending')]).toEqual([1, []]);
});

test('a double click on Allow allows one call, and the next question comes into view', async () => {
  // So low that each question's buttons come to lie where those of the last were.
  const low = '<style>pagewire-chat { height: 16em }</style>';
  const chat = await open(low + PAY, [{ calls: [pay(1), pay(2), pay(3)] }]);
  await chat.type();
  await expect.poll(() => chat.texts('allow')).toHaveLength(3);
  await expect.poll(() => chat.isInView('allow')).toBe(true);
  await doubleClick(chat, 'allow');
  await expect.poll(() => chat.texts('call-state')).toEqual(['Done', 'Needs your approval', 'Needs your approval']);
  await expect.poll(() => chat.isInView('allow')).toBe(true);
  expect(await chat.runs()).toEqual([['pay', { sum: 1 }]]);
});

test('an Enter that is held on Stop does not send the unfinished next message', async () => {
  const { page, type, holdEnter, texts, draft } = await open('', [withheld('Late.')]);
  await type();
  await page.keyboard.type('and do not');
  await holdEnter('stop', async () => (await texts('ending')).length > 0);
  expect([await texts('user'), await draft()]).toEqual([['Go'], 'and do not']);
});

/** A page that is one button, which counts its clicks. */
const BUY =
  '<button style="position: fixed; inset: 0; width: 100%" onclick="buys++"></button><script>buys = 0</script>';

test('a double click on Close presses nothing that lay under the chat, and the next click does', async () => {
  const chat = await open(BUY, [], { attributes: 'launcher open' });
  const clickAgain = await doubleClick(chat, 'close');
  expect([await chat.isShown('panel'), await chat.page.evaluate('buys')]).toEqual([false, 0]);
  await clickAgain();
  expect(await chat.page.evaluate('buys')).toBe(1);
});

/** Holds back the timer of the hint until the test calls `passTime()`. */
const stillTime = (page) =>
  page.evaluateOnNewDocument((longMs) => {
    const [set, clear, due] = [setTimeout, clearTimeout, new Set()];
    window.setTimeout = (run, ms, ...rest) => (ms === longMs ? due.add(run) && run : set(run, ms, ...rest));
    window.clearTimeout = (timer) => due.delete(timer) || clear(timer);
    window.passTime = () => [...due].map((run) => due.delete(run) && run());
  }, MAX_SILENCE_BEFORE_HINT_MS);

/** Stops the clock, and holds back the timer that ends a question's pause until the test calls `endPause()`. */
const stillPause = (page) =>
  page.evaluate((pauseMs) => {
    const set = setTimeout;
    performance.now = () => 0;
    window.setTimeout = (run, ms, ...rest) =>
      ms === pauseMs ? Object.assign(window, { endPause: run }) : set(run, ms, ...rest);
  }, MIN_QUESTION_SHOWN_MS);

test.each([
  ['opens the chat', ({ click }) => click('close')],
  ["takes the hint's place", ({ page, part }) => page.evaluate('passTime()').then(() => page.focus(part('retry')))],
])('a question that %s takes no yes at first', async (_, lookElsewhere) => {
  const reply = withheld({ calls: [pay(1)] });
  const chat = await open(PAY, [reply, 'Paid.'], { attributes: 'launcher open', prepare: stillTime });
  await chat.type();
  await expect.poll(() => chat.model.requests).toHaveLength(1);
  await lookElsewhere(chat);
  await stillPause(chat.page);
  reply.give();
  await expect.poll(() => chat.texts('allow')).toHaveLength(1);
  expect(await chat.focused()).toBe('log');
  await chat.page.click(chat.part('allow'));
  expect(await chat.texts('call-state')).toEqual(['Needs your approval']);
  await chat.page.evaluate('endPause()');
  await chat.click('allow');
  await expect.poll(chat.runs).toEqual([['pay', { sum: 1 }]]);
});

test('an endpoint that hangs gets a hint, with Stop and a Retry that runs no tool again', async () => {
  const replies = [{ calls: [{ name: 'look' }] }, withheld('Too late.'), HALF, { text: 'Whole answer.', holdAt: 2 }];
  const { page, send, texts, click, model, isShown, runs } = await open(PAY, replies, { prepare: stillTime });
  const answer = send();
  await expect.poll(() => model.requests).toHaveLength(2);
  for (const text of ['Half an', 'Whole a']) {
    expect(await texts('hint')).toEqual([]);
    await page.evaluate('passTime()');
    expect([await texts('hint'), await isShown('stop')]).toEqual([[expect.stringContaining('taking a while')], true]);
    await click('retry');
    await expect.poll(() => texts('assistant')).toEqual([text]);
  }
  await page.evaluate('passTime()');
  model.release();
  expect([await answer, await texts('hint'), await texts('ending'), await runs()]).toEqual([
    'Whole answer.',
    [],
    [],
    [['look', {}]],
  ]);
  expect([model.hangUps, model.requests[3].body]).toEqual([1, model.requests[1].body]);
});

test('a tool or a person that takes long is not taken for a hanging model', async () => {
  const { page, type, texts } = await open(PAY, [{ calls: [pay(1)] }], { prepare: stillTime });
  await type();
  await expect.poll(() => texts('allow')).toHaveLength(1);
  await page.evaluate('passTime()');
  expect(await texts('hint')).toEqual([]);
});

test.each([
  ['responses', { reasoning: 'A secret plan', text: 'Two.', holdAt: 3 }],
  ['openai', { reasoning: 'A secret plan', style: 'tags', text: 'Two.', holdAt: 6 }],
])('%s: the chat says that the model thinks, and shows only the answer', async (provider, reply) => {
  const { type, texts, model } = await open('', [reply, 'Hm.\n</think>\nThree.'], { provider });
  await type();
  await expect.poll(() => texts('thinking')).toEqual(['Thinking…']);
  expect(await texts('assistant')).toEqual([]);
  model.release();
  await expect.poll(() => texts('assistant')).toEqual(['Two.']);
  await expect.poll(() => texts('thinking')).toEqual(['Working…']);
  await type();
  await expect.poll(() => texts('assistant')).toEqual(['Two.', 'Three.']);
});

test('New chat can be undone, also in mid-answer and after a double click, until the next question', async () => {
  const chat = await open(PAY, ['One.', { calls: [pay(1)] }, 'Two.', 'Anew.']);
  const { type, send, click, texts, model, page } = chat;
  await send('First');
  await type('Second');
  await expect.poll(() => texts('allow')).toHaveLength(1);
  await doubleClick(chat, 'clear');
  await click('clear');
  expect([await texts('message'), await page.evaluate('JSON.stringify(sessionStorage)')]).toEqual([
    [],
    expect.not.stringContaining('First'),
  ]);
  await click('undo');
  expect([await texts('message'), await texts('call-state'), await chat.runs()]).toEqual([
    ['First', 'One.', 'Second'],
    ['Stopped'],
    [],
  ]);
  await send('Third');
  expect(model.requests[2].turns[0].text).toBe('First');
  await click('clear');
  await send('Fourth');
  expect([await texts('undo'), model.requests[3].turns.length]).toEqual([[], 1]);
});

test("the site's clear() can't be undone", async () => {
  const { send, click, texts, page } = await open('', ['One.']);
  await send();
  await click('clear');
  await page.$eval('pagewire-chat', (chat) => chat.clear());
  expect(await texts('undo')).toEqual([]);
});

test('on a phone, a question and an error are in view, whatever came before or after them', async () => {
  const failure = withheld({ status: 500 });
  const calls = [pay(1), ...Array(12).fill({ name: 'look' })];
  const phone = { width: 320, height: 568, isMobile: true, hasTouch: true };
  const { page, type, texts, part, isInView, focused } = await open(
    `<meta name="viewport" content="width=device-width">${PAY}`,
    [{ calls }, failure],
    {
      attributes: 'launcher open',
      prepare: (page) => page.setViewport(phone),
    },
  );
  await type();
  await expect.poll(() => texts('call-state')).toEqual(['Needs your approval', ...Array(12).fill('Done')]);
  await expect.poll(() => isInView('confirming')).toBe(true);
  const [words, allow] = await Promise.all(
    ['p', 'button'].map(async (tag) => (await page.$(`${part('consent')} ${tag}`)).boundingBox()),
  );
  expect([words.width > 240, allow.height >= 44, allow.y >= words.y + words.height]).toEqual([true, true, true]);
  await page.tap(part('allow'));
  expect(await focused()).toBe('log');
  await page.tap(part('call-name'));
  failure.give();
  await expect.poll(() => texts('notice')).toHaveLength(1);
  await expect.poll(() => isInView('notice')).toBe(true);
  // As when the keyboard comes.
  await page.setViewport({ ...phone, height: 300 });
  await expect.poll(() => isInView('notice')).toBe(true);
});

test('the keyboard alone allows a call and retries, and the focus stays in the chat', async () => {
  const { page, type, texts, focused } = await open(PAY, [{ calls: [pay(1)] }, { status: 500 }, 'Paid.']);
  await type();
  for (const name of ['allow', 'retry']) {
    await expect.poll(() => texts(name)).toHaveLength(1);
    await page.keyboard.down('Shift');
    await page.keyboard.press('Tab');
    await page.keyboard.up('Shift');
    expect(await focused()).toBe(`button ${name}`);
    await page.keyboard.press('Space');
    expect(await focused()).toBe('input');
  }
  await expect.poll(() => texts('assistant')).toEqual(['Paid.']);
});

test('axe-core finds no fault in any state, light or dark, and does look inside', async () => {
  const form = '<form toolname="order" tooldescription="Order"><button>Order</button></form>';
  const long = `\n\n\`\`\`\n${'code '.repeat(60)}\n\`\`\`\n\n| a | b |\n|---|---|\n| ${'x'.repeat(90)} | 2 |`;
  const calls = [{ name: 'order' }, { name: 'missing', args: { lines: Array(30).fill(1) } }, pay(1)];
  const replies = [
    `## Teas\n\n**Two** [teas](/teas), \`mint\`:\n\n- one\n- two${long}`,
    { calls },
    HALF,
    { status: 500 },
  ];
  const { page, type, click, texts, part } = await open(PAY + form, replies, {
    attributes: 'launcher',
    prepare: stillTime,
  });
  const faults = () => findAccessibilityViolations(page, 'pagewire-chat');
  const passesWith = async (name) => {
    await expect.poll(() => texts(name)).not.toEqual([]);
    expect(await faults(), name).toEqual([]);
  };
  await passesWith('launcher');
  await click('launcher');
  await passesWith('greeting');
  await type();
  await passesWith('assistant');
  await type();
  await passesWith('consent');
  await click('deny');
  await expect.poll(() => texts('assistant')).toContain('Half an');
  await page.click(`${part('failed')} summary`);
  await page.evaluate('passTime()');
  await passesWith('hint');
  await click('stop');
  await type();
  await passesWith('notice');
  await click('clear');
  await passesWith('undo');

  await page.addStyleTag({ content: '::part(undo) { color: light-dark(#eee, #222) }' });
  expect(await faults()).toEqual(
    ['light', 'dark'].map((scheme) => expect.stringMatching(`^${scheme}: color-contrast.*undo`)),
  );
});
