import { expect, test } from 'vitest';
import { buildKeyChord, parseKeyChord } from '../../src/core/keys.js';
import { press, sharedAgent } from './steps.js';

const PLAIN = "`1234567890-=qwertyuiop[]\\asdfghjkl;'zxcvbnm,./";
const SHIFTED = '~!@#$%^&*()_+QWERTYUIOP{}|ASDFGHJKL:"ZXCVBNM<>?';

test('each character is on the main keyboard, and Shift gives the upper character of its key', () => {
  for (const [index, plain] of [...PLAIN].entries()) {
    const upper = SHIFTED[index];
    const { code, keyCode } = parseKeyChord(plain).key;
    expect(code, plain).not.toMatch(/Numpad/);
    expect(parseKeyChord(plain).key.key).toBe(plain);
    for (const name of [upper, `Shift+${plain}`, `Shift+${upper}`, `Shift+${code}`, `Control+Shift+${plain}`])
      expect(parseKeyChord(name).key, name).toMatchObject({ key: upper, code, keyCode });
    // A custom tool's pressKey gives the modifiers apart.
    expect(buildKeyChord(['Shift'], plain).key.key).toBe(upper);
  }
});

test('a word that every object has as a property is no key', () => {
  expect(() => parseKeyChord('constructor')).toThrow('is no key');
});

const agent = sharedAgent();

test('the page gets the characters, also of the number pad and of letters that the layout lacks', async () => {
  await agent.visit(`<input aria-label="Word" autofocus onkeydown="this.after(' ' + event.code)">`);
  const keys = ['Shift+-', 'Shift+/', '*', '+', 'Shift+Numpad1', 'NumpadDecimal', 'NumpadSubtract', 'Shift+é'];
  const answer = await agent.act(...keys.map((key) => press(key, 'Word')));
  expect(answer).toContain('value="_?*+1-É"');
  expect(answer).toContain('Equal Digit8 Slash');
});
