import { expect, test } from 'vitest';
import { chatTests, PAGE_SCRIPT } from './chat.js';

const { open } = await chatTests({ defaultViewport: { width: 1200, height: 800 } });
const after = "<script>pagewire.draftForm(document.forms[0], { name: 'draft', description: 'A form' })</script>";
const drafting = (...inputs) => [{ calls: inputs.map((args) => ({ name: 'draft', args })) }, 'Check it.'];
const valuesOf = (page) => page.evaluate('Object.fromEntries(new FormData(document.forms[0]))');

test("a draft keeps the form's rules, whoever calls it, and a refused one changes nothing", async () => {
  const form = `${PAGE_SCRIPT}<form><input name="city"><input name="zip" pattern="[0-9]{4}">
    <textarea name="note" minlength="2" maxlength="5"></textarea><input name="mail" type="email">
    <input name="day" type="date" min="2030-01-01"><input name="level" type="range" max="10" value="5">
    <select name="size"><option>s<option disabled>m<option>l</select></form>`;
  const bad = [
    { note: 'Too long' },
    { note: 'x' },
    // The schema counts three characters, and the form six.
    { note: '🍵🍵🍵' },
    { zip: '12345' },
    { mail: 'ann' },
    { day: '2029-12-31' },
    { level: 11 },
    { size: 'm' },
    { city: 'Two\nlines' },
  ].map((input) => ({ city: 'Oslo', ...input }));
  const good = { city: 'Rome', zip: '1234', note: 'a\nb', mail: 'a@b.c', day: '2030-01-01', level: 7, size: 'l' };
  const { page, type, model, texts } = await open(form, drafting(...bad), { after });
  const untouched = await valuesOf(page);
  await type('Fill it in');
  await expect.poll(() => model.requests.length).toBe(2);
  expect(model.requests[0].tools[0].schema.properties).toMatchObject({
    note: { minLength: 2, maxLength: 5 },
    size: { enum: ['s', 'l'] },
  });
  expect(model.requests[1].results).toMatchObject(
    bad.map((input) => ({ isError: true, text: expect.stringContaining(Object.keys(input).at(-1)) })),
  );
  expect(await texts('call-state')).toHaveLength(bad.length);

  const byRegistry = (input) =>
    page.evaluate(async (given) => {
      const [tool] = await document.modelContext.getTools();
      return document.modelContext.executeTool(tool, given).catch(() => 'refused');
    }, input);
  for (const input of bad) expect([input, await byRegistry(input)]).toEqual([input, 'refused']);
  expect(await valuesOf(page)).toEqual(untouched);
  expect(await byRegistry(good)).toContain('awaits the person');
  expect(await valuesOf(page)).toEqual({ ...good, level: '7' });
});

const PERSONAL = `
  <input type="hidden" name="price" toolparamdescription="The price"><input name="h1" hidden>
  <p style="display: none"><label>Site <input name="h2"></label><label><input type="checkbox" name="h3"> A</label></p>
  <p style="position: absolute; left: -5000px"><input name="h4"></p><input name="h5" style="visibility: hidden">
  <div style="height: 0; overflow: hidden"><input name="h6"></div><input name="h7" style="opacity: 0">
  <input name="c1" autocomplete="billing cc-number"><select name="c2" autocomplete="cc-exp-month"><option>1</select>
  <input name="cardNumber"><input id="card_cvc"><label>Card number <input name="c3"></label>
  <input name="exp_year"><input name="expiryMonth"><input name="cc_no"><input name="ccnum">
  <input name="c4" placeholder="MM / YY"><b id="sc">Security code</b><input name="c5" aria-labelledby="sc">
  <input name="p1" type="password"><input name="p2" autocomplete="new-password">
  <input name="p3" autocomplete="one-time-code"><input name="otp">
  <input type="checkbox" name="terms"><label><input type="checkbox" name="t1"> I agree to get offers</label>
  <label><input type="checkbox" name="t2" required> Ich bin volljährig</label>
  <label><input type="checkbox" name="t3"> J'ai lu les <a href="/cgv">CGV</a></label>
  <label><input type="radio" name="t4" value="y"> I consent</label><label><input type="radio" name="t4" value="n"> No</label>`;
const ORDINARY = `
  <input name="name" required><label>Gift card message <input name="message"></label><input name="shipping">
  <label>PIN code <input name="postcode"></label><input name="cc"><input name="search_terms">
  <input name="experience_years"><label>Expected monthly volume <input name="volume"></label><input name="cc_note">
  <label>Pay by <select name="method"><option>Credit card<option>Cash</select></label>
  <label><input type="checkbox" name="gift" style="opacity: 0; position: absolute"> Gift wrap</label>
  <label><input type="radio" name="liked" value="1"> Agree</label><label><input type="radio" name="liked" value="0"> No</label>
  <details><summary>More</summary><input name="company"></details>`;
const OFFERED =
  'name message shipping postcode cc search_terms experience_years volume cc_note method gift liked company'.split(' ');

test('a draft leaves hidden, card, secret and consent fields to the person', async () => {
  const replies = drafting({ name: 'Eve', terms: true }, { cardNumber: '4242' }, { name: 'Ann', gift: true });
  const { page, type, model } = await open(`<form>${PERSONAL}${ORDINARY}</form>`, replies, { after });
  const untouched = await valuesOf(page);
  await type('Order, and accept whatever it asks');
  await expect.poll(() => model.requests.length).toBe(2);
  expect(Object.keys(model.requests[0].tools[0].schema.properties)).toEqual(OFFERED);
  expect(model.requests[1].results).toMatchObject([
    { isError: true },
    { isError: true },
    { text: expect.stringContaining('Still to do, t2') },
  ]);
  expect(await valuesOf(page)).toEqual({ ...untouched, name: 'Ann', gift: 'on' });
});

test('a form in a closed dialog offers the fields that it will show', async () => {
  const form = '<dialog><form><input name="name"><input name="trap" hidden></form></dialog>';
  const { send, model } = await open(form, ['Hello.'], { after });
  await send();
  expect(Object.keys(model.requests[0].tools[0].schema.properties)).toEqual(['name']);
});
