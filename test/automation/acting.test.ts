import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { scratchFolder } from '../apps/playground/support.js';
import { script, tool } from '../support/pages.js';
import {
  check,
  click,
  fill,
  hover,
  plain,
  press,
  referenceOf,
  STILL_PAGES,
  select,
  sharedAgent,
  uncheck,
  upload,
  wait,
} from './steps.js';

const folder = scratchFolder();
const shared = join(folder, 'shared');
mkdirSync(shared);
for (const file of ['shared/a.txt', 'shared/b c.txt', 'private.txt']) writeFileSync(join(folder, file), file);
symlinkSync(join(folder, 'private.txt'), join(shared, 'link.txt'));
const agent = sharedAgent(['--allow-upload', shared], { reusesTab: true });

/** Gives a page `say`, which shows a line. */
const SAY = script(
  `const say = (text) => document.body.append(Object.assign(document.createElement('div'), { textContent: text }));`,
);
const visit = (html) => agent.visit(SAY + html);

test('every event is trusted, and the answer has only what changed', async () => {
  await visit(`<p>Old news</p><input aria-label="Name"><select aria-label="Size"><option>Small<option>Slim<option>Sturdy</select>
    <button onclick="say([...seen].join(' '))">Go</button>
    ${script(`const seen = new Set();
      for (const type of ['keydown', 'input', 'change', 'pointerdown', 'click'])
        addEventListener(type, (event) => seen.add(event.target.localName + ':' + type + (event.isTrusted ? '' : '!')), true);`)}`);
  const answer = await agent.act(fill('Name', 'Al'), select('Size', 'sturdy'), click('Go'));
  expect(answer).toContain(
    'input:input input:keydown input:change select:keydown select:input select:change button:pointerdown button:click',
  );
  expect(plain(answer)).toContain('[combobox "Size" value="Sturdy"');
  expect(answer).not.toMatch(/^Old news/m);
});

test('a target may be written as agents copy it, and is never guessed from a part', async () => {
  await visit(`<h1>Save</h1><button onclick="say('saved ' + ++self.count)">Save</button><p onclick="say('text')">Don’t <b>stop</b></p>
    <label>E-mail: * <input></label><button>Delete account</button><button onclick="say('square')">e2</button>${script('count = 0')}`);
  const reference = referenceOf(await agent.read(), 'button "Save"');
  const forms = [reference, `[${reference}]`, `[${reference} button "Save"]`, 'button "Save"', ' save '];
  expect(await agent.act(...forms.map((form) => click(form)))).toContain('saved 5');
  expect(await agent.act(click("don't stop"), fill('e-mail', 'a@b.c'), click('"e2"'))).toMatch(
    /a@b\.c[\s\S]*text\nsquare/,
  );
  expect(plain(await agent.failure(click('Delete')))).toContain('These are close:\n- [button "Delete account"]');
  expect(await agent.failure(click('e99999999'))).toContain('was never given');
});

test('an ambiguous name gives each candidate with its surroundings, and later steps do not run', async () => {
  await visit(`<ul>${['Assam', 'Keemun'].map((tea) => `<li>${tea} <button onclick="say('${tea} removed')">Remove</button>`).join('')}</ul>
    <input aria-label="Note"><button onclick="say('late')">Later</button>`);
  const answer = await agent.failure(fill('Note', 'kept'), click('Remove'), click('Later'));
  expect(plain(answer)).toMatch(/^Step 2 of 3 \(click "Remove"\) failed\. 2 elements have that name/);
  expect(plain(answer)).toContain('- [button "Remove"] in "Keemun Remove"');
  expect(answer).toContain('value="kept"');
  expect(await agent.act(click(/\[(e\d+) [^\n]*"Keemun/.exec(answer)[1]))).toContain('Keemun removed');
  expect(await agent.read()).not.toMatch(/late$|Assam removed/m);
});

test('where the mouse happens to rest decides no name', async () => {
  const row = (tea) => `<li>${tea} <a href="#" onclick="say('${tea} trashed')">Trash</a>`;
  await visit(
    `<style>li:not(:hover) a { opacity:0 }</style><ul style="margin-top:60px">${row('Assam')}${row('Keemun')}</ul>`,
  );
  expect(await agent.failure(hover('Assam'), click('Trash'))).toContain('2 elements have that name');
});

test('a password does not follow the focus into another field', async () => {
  await visit(`<input id="user" aria-label="User"><input type="password" aria-label="Key" oninput="user.focus()">`);
  const answer = plain(await agent.act(fill('Key', 'hunter2')));
  expect(answer).toContain('[textbox "User"] [textbox "Key" password filled]');
  expect(answer).toContain('holds another value');
});

test('a step waits until its target is there, enabled, uncovered and still', async () => {
  await visit(
    `<button onclick="begin()">Begin</button>${script(`function begin() {
    const later = (ms, work) => setTimeout(work, ms);
    later(200, () => document.body.insertAdjacentHTML('beforeend', '<button id="it" disabled>Go</button><div id="cover" style="position:fixed;inset:0"></div>'));
    later(400, () => { it.disabled = false; it.onclick = () => say(motion.playState); });
    later(600, () => { cover.remove(); self.motion = it.animate({ translate: ['0', '300px'] }, { duration: 400, fill: 'forwards' }); });
  }`)}`,
  );
  expect(await agent.act(click('Begin'), click('Go'))).toContain('finished');
});

describe('a target that never becomes ready', () => {
  const impatient = sharedAgent([], STILL_PAGES);
  const show = (html) => impatient.visit(SAY + html);

  test.each([
    ['<button disabled>Go</button>', '[button "Go"] is disabled'],
    [
      '<button>Go</button><div style="position:fixed;inset:0">We use <b>cookies</b></div>',
      'is covered by [generic "We use cookies"]',
    ],
    ['<button style="position:fixed;left:-900px">Go</button>', '[button "Go"] is still not visible'],
    [
      `<button onmouseover="this.insertAdjacentHTML('afterend', '<a href=# onclick=say(1) style=position:fixed;inset:0>Ad</a>')">Go</button>`,
      'is covered by [link "Ad"]',
    ],
    [`<button onmousedown="this.replaceWith(this.cloneNode(true))" onclick="say(1)">Go</button>`, 'so it got no click'],
  ])('no click is reported for %s', async (html, cause) => {
    await show(html);
    expect(plain(await impatient.failure(click('Go')))).toContain(cause);
    expect(await impatient.read()).not.toMatch(/^1$/m);
  });

  test('a cover in the page stops a click in its frame', async () => {
    const frame = impatient.site.page(`${SAY}<button onclick="say('paid')">Pay</button>`, impatient.site.otherSite);
    await show(
      `<iframe src="${frame}"></iframe><div role="dialog" aria-label="Wait" style="position:fixed;inset:0">Hold on</div>`,
    );
    expect(plain(await impatient.failure(click('Pay')))).toContain('[button "Pay"] is covered by [dialog "Wait"]');
  });

  test('candidates are told apart by their rows, and not by the buttons beside them', async () => {
    const row = (tea) => `<li><div>${tea}</div><div><button>Edit</button> <button>Remove</button></div>`;
    await show(`<ul>${row('Assam')}${row('Keemun')}</ul>`);
    const lines = '- [button "Remove"] in "Assam Edit Remove"\n- [button "Remove"] in "Keemun Edit Remove"';
    expect(plain(await impatient.failure(click('Remove')))).toContain(lines);
    expect(plain(await impatient.failure(click('button "Remove" in "Sencha"')))).toContain(lines);
  });
});

test('a click finds its way under a fixed bar, into a scrolled box, to a hover menu and past an inner button', async () => {
  await visit(`<style>li a { position:absolute; left:-999em } li:hover a { position:static }</style>
    <ul><li>Row <a href="#" onclick="say('edit')">Edit</a></ul><div style="height:2000px"></div>
    <div style="height:60px;overflow:auto"><div style="height:900px"></div><button onclick="say('deep')">Deep</button></div>
    <div style="cursor:pointer;display:grid;place-items:center;height:90px" aria-label="Card" onclick="say('card ' + (event.target === this))">
      Tea<button>Delete</button>.</div>
    <div style="height:2000px"></div><div style="position:fixed;top:30%;height:40%;width:100%;background:red"></div>`);
  expect(await agent.act(click('Deep'), click('Card'), click('Edit'))).toContain('deep\ncard true\nedit');
});

test('fill replaces, clears and tells what a field would not take', async () => {
  await visit(`<form onsubmit="say('sent'); return false"><input aria-label="Line" value="old"><input aria-label="Short" maxlength="3">
    <input aria-label="Stubborn" value="mine" oninput="value = 'mine'"><input aria-label="Count" type="number">
    <input aria-label="When" type="datetime-local"><input aria-label="Heat" type="range"><button>Send</button></form>
    <div contenteditable aria-label="Body" onkeydown="event.key === 'Enter' && say('sent')">Old <b>text</b></div>`);
  const long = `${'word '.repeat(2000)}é👩‍👩‍👧 end`;
  const answer = plain(
    await agent.act(
      fill('Line', ''),
      fill('Short', 'abcdef'),
      fill('When', '2027-03-31 14:30'),
      fill('Heat', '70'),
      fill('Body', 'One\r\nTwo'),
    ),
  );
  expect(answer).toContain('Step 2: [textbox "Short"] holds another value');
  for (const part of [
    '[textbox "Line"]',
    'value="abc"',
    'value="2027-03-31T14:30"',
    '[slider "Heat" value="70" min=0 max=100]',
    '"Body" value="One\\nTwo"',
  ])
    expect(answer).toContain(part);
  expect(await agent.act(fill('Line', long))).not.toContain('another value');
  expect(await agent.act(fill('Line', 'a\nb'))).not.toContain('sent');
  expect(await agent.failure(fill('Stubborn', 'yours'))).toContain('did not keep the value');
  expect(await agent.failure(fill('Count', 'three'))).toContain('Write it like this: 12.5');
  expect(await agent.failure(fill('When', '31/03/2027'))).toContain('Write it like this: 2026-03-31T14:30');
  expect(await agent.failure(fill('Send', 'x'))).toContain('takes no text');
  expect(await agent.read()).not.toContain('sent');
});

test('an autocomplete that waits for a pause in the keys has answered by the end of the step', async () => {
  await visit(
    `<input id="it" aria-label="City" autocomplete="off">${script(`let timer;
    it.onkeyup = () => { clearTimeout(timer); timer = setTimeout(() => say('Did you mean ' + it.value + 'bon?'), 250); };`)}`,
  );
  expect(await agent.act(fill('City', 'Lis'))).toContain('Did you mean Lisbon?');
});

test('select takes a name or a value, several for a multiple list, and names what there is', async () => {
  await visit(`<select aria-label="Land" onchange="say('land ' + value)"><option value="pt">Portugal<option value="at">Österreich<option value="pl">&nbsp; Poland
    <option value="g1">Georgia<option value="g2">Georgia</select>
    <select aria-label="Extras" multiple><option>Milk<option selected>Lemon<option>Honey</select>`);
  const answer = await agent.act(
    select('Land', 'Poland'),
    select('Land', 'Österreich'),
    select('Land', 'pt'),
    select('Land', 'Portugal'),
    select('Extras', ['Milk', 'Honey']),
  );
  expect(answer.match(/land \w+/g)).toEqual(['land pl', 'land at', 'land pt']);
  expect(answer).toContain('value="Milk\\nHoney"');
  expect(await agent.failure(select('Land', 'Georgia'))).toContain('Give one of their values: ["g1","g2"]');
  expect(await agent.failure(select('Land', 'Po'))).toContain('It offers: "Portugal", "Poland".');
});

test('select works a list that shows plain lines, and one that a widget stands in for', async () => {
  await visit(`<div role="combobox" aria-label="Tea" aria-controls="list" onclick="popUp.hidden = false">None</div>
    <div id="popUp" hidden style="position:absolute;right:0"><div id="list" role="listbox" style="height:0;overflow:hidden"><p role="option">Keemun</div>
      <p style="cursor:pointer" onclick="say('chose Keemun')">Keemun</div>
    <p><label for="size">Size</label><select id="size" aria-hidden="true" style="position:absolute;clip:rect(0,0,0,0)" onchange="say(value)">
      <option>Small<option>Large</select>`);
  expect(await agent.act(select('Tea', 'Keemun'), select('Size', 'Large'))).toContain('chose Keemun\nLarge');
});

test('text is clicked where it stands, also in a list that listens for its lines', async () => {
  await visit(
    `<ul id="it"><li>One<li>Two<div style="height:200px">More</div></ul>${script(`it.onclick = ({ target }) => say('on ' + target.localName)`)}`,
  );
  expect(await agent.act(click('Two'))).toContain('on li');
});

test('check clicks only where it has to, also through a label, and sees that it took', async () => {
  await visit(`<label><input type="checkbox" checked onchange="say('twice')"> On</label>
    <label><input type="checkbox" hidden> I accept the <a href="/terms">long terms and conditions of sale</a></label>
    <div role="switch" aria-checked="true" onclick="ariaChecked = false">Sound</div><label><input type="radio" checked> Only</label>`);
  const answer = plain(
    await agent.act(check('On'), check(referenceOf(await agent.read(), 'checkbox "I accept')), uncheck('Sound')),
  );
  expect(answer).toMatch(/\[checkbox "I accept[^\]]* checked\][\s\S]*\[switch "Sound"\]/);
  expect(answer).not.toContain('twice');
  expect(await agent.failure(uncheck('Only'))).toContain('is still checked. A radio button');
});

test('keys have their codes and modifiers, under the names that people give them', async () => {
  await visit(`<input aria-label="One" value="old"><input aria-label="Two">
    ${script(`onkeydown = (event) => /^(Control|Shift)$/.test(event.key) || say([event.key, event.code, event.ctrlKey, event.shiftKey].join());`)}`);
  const answer = await agent.act(
    press('ctrl+A', 'One'),
    press('Shift+1'),
    press('+'),
    press(' '),
    press('esc'),
    press('Down'),
    press('Tab'),
  );
  expect(answer).toContain('a,KeyA,true,false\n!,Digit1,false,true\n');
  expect(answer).toContain(',Space,false,false\nEscape,Escape,false,false\nArrowDown,');
  expect(plain(answer)).toContain('[textbox "One" value="!+ "]');
  expect(plain(answer)).toContain('The focus is now on [textbox "Two"].');
  expect(await agent.failure(press('hello'))).toContain('"hello" is no key');
});

test("upload gives files from the user's folder, and no others", async () => {
  await visit(`<label>Photo <input type="file" hidden onchange="show(this)"></label><button onclick="choose()">Attach</button>
    ${script(`const show = async ({ files }) => say('got ' + await Promise.all([...files].map((file) => file.text())));
      const choose = () => Object.assign(document.createElement('input'), { type: 'file', multiple: true, onchange: ({ target }) => show(target) }).click();`)}`);
  expect(await agent.act(upload('Photo', 'a.txt'), wait('got shared/a.txt'))).toContain('type=file value="a.txt"');
  await agent.act(upload('Attach', [join(shared, 'b c.txt'), 'a.txt']), wait('got shared/b c.txt,shared/a.txt'));
  expect(await agent.act(click('Attach'))).toContain('use an upload step');
  expect(await agent.failure(upload('Photo', 'a.txt\nb c.txt'))).toContain('takes one file');
  for (const path of [join(folder, 'private.txt'), '../private.txt', 'link.txt', '.', 'none.txt'])
    expect(await agent.failure(upload('Photo', path))).toContain('in the folders of --allow-upload');
});

test.each([
  ['a click', '<button onclick="say(\'heard\')">Send</button>', [click('Send')]],
  ['Enter', '<button>Send</button>', [press('Enter', 'Guest')]],
  ['Enter where the focus is', '', [press('Enter')]],
  ['the space bar', '<button>Send</button>', [press('Space', 'Send')]],
  ['a label', '<label for="it">Go on</label><button id="it" hidden></button>', [click('Go on')]],
  ['requestSubmit()', '<button type="button" onclick="form.requestSubmit()">Send</button>', [click('Send')]],
  ['submit()', '<button type="button" onclick="form.submit()">Send</button>', [click('Send')]],
])('a form that awaits the person is not sent by %s', async (_, more, steps) => {
  const sent = [];
  const action = agent.site.page((request, response) => response.end(`${sent.push(request.url)}`));
  await visit(
    `<form action="${action}" toolname="book" tooldescription="d"><input aria-label="Guest" name="guest">${more}</form>`,
  );
  expect(await agent.failure(fill('Guest', 'Ana'), ...steps)).toContain('The form "book" awaits the person');
  expect(await agent.read()).not.toContain('heard');
  expect(sent).toEqual([]);
});

test('a step waits for the tools of a page that shows a sign of them', async () => {
  const late = `setTimeout(() => document.modelContext.registerTool(${tool('late')}), 150)`;
  const { site } = agent;
  const code = site.page({ type: 'text/javascript', body: `fetch('/data').then(() => ${late})` });
  for (const next of [script(`onload = () => ${late}`), `<script src="${code}"></script>`]) {
    await visit(`<a href="${site.page(next)}">On</a>`);
    expect(await agent.act(click('On'))).toContain('Tools there now: late');
  }
});

test('a page without a doctype takes clicks, and boxes for one digit each take a code', async () => {
  const box = '<input maxlength="1" oninput="nextElementSibling.focus()">';
  await agent.visit((_, response) =>
    response
      .writeHead(200, { 'content-type': 'text/html' })
      .end(`${SAY}<p>${box.replace('>', ' aria-label="Code">')}${box}${box}
      <button onclick="say(document.compatMode + [...document.querySelectorAll('input')].map(({ value }) => value))">Go</button></p>`),
  );
  expect(await agent.act(fill('Code', '471'), click('Go'))).toContain('BackCompat4,7,1');
});

test('steps that lack something are refused before any runs', async () => {
  await visit(`<button onclick="say('ran')">Go</button>`);
  expect(await agent.failure(click('Go'), { do: 'select', target: 'Go' })).toMatch(
    /^invalid_input: No step was run: step 2 \(select\) needs a value/,
  );
  expect(await agent.failure(click('Go'), { do: 'tap' })).toMatch(/^invalid_input: .*"click"/);
  expect(await agent.read()).not.toContain('ran');
});
