// Saving steps as a tool, and calling it.
import { readFileSync } from 'node:fs';
import { describe, expect, onTestFinished, test } from 'vitest';
import { check, click, drag, fill, plain, press, referenceOf, STILL_PAGES, select } from '../../automation/steps.js';
import { native, script, tool } from '../../support/pages.js';
import { connectMcp } from '../../support/pagewire.js';
import { filesIn, sharedSaver, takes, withSaving } from './support.js';

const agent = sharedSaver([], STILL_PAGES);

const RECEIPT = script(
  `document.write('<h1>Got '); document.querySelector('h1').append(decodeURIComponent(location.search))`,
);
const orderForm = (more = '') => `${more}<form action="${agent.site.page(RECEIPT)}">
  <label>Guest <input name=guest></label> <label>Note <textarea name=note></textarea></label>
  <label>Tea <select name=tea><option>Assam<option>Sencha</select></label>
  <label><input type=checkbox name=wrap checked> Gift wrap</label> <button>Send order</button></form>`;
const SAYS = script(`addEventListener('click', ({ target }) => {
  if (target.dataset.says) document.body.append(Object.assign(document.createElement('p'), { textContent: 'Did ' + target.dataset.says }));
})`);
const button = (name, says) => `<button data-says="${says}">${name}</button>`;
const rows = (...teas) =>
  `<table>${teas.map((tea) => `<tr><td>${tea}<td>In stock<td>${button('Remove', tea)}`).join('')}</table>${SAYS}`;
const visit = async (html) => (await agent.visit(html)).url;
const change = (url, html) => agent.site.routes.set(new URL(url).pathname, html);

test('steps become a tool that is listed on the whole site, also after a restart, and on no other', async () => {
  const url = await visit(orderForm());
  const saved = await agent.save('order_tea', url, [fill('Guest', '{{guest}}'), click('Send order')], takes('guest'));
  expect(saved).toContain('Call it as order_tea');
  expect(await agent.tools()).toMatchObject([
    {
      name: 'order_tea',
      description: `About order_tea. (a saved tool for ${agent.site.origin})`,
      inputSchema: takes('guest'),
      annotations: { destructiveHint: true, readOnlyHint: false },
    },
  ]);

  const next = withSaving(await connectMcp(['--site-tools', agent.folder]), agent.folder);
  onTestFinished(next.close);
  expect((await next.open(agent.site.page('Elsewhere', agent.site.otherSite))).structuredContent.tools).toEqual([]);
  expect((await next.open(agent.site.page('Home'))).structuredContent.tools).toMatchObject([{ name: 'order_tea' }]);
  expect(await next.text('webmcp_read_page')).toMatch(/^The user's tools .*: order_tea\./);
  const answer = await next.run('order_tea', { guest: 'Ana' });
  expect(answer).toContain('All 2 steps are done.');
  expect(answer).toContain('Got ?guest=Ana&');
  expect(answer).toContain('untrusted content');
  expect(await next.fail('order_tea', { guest: { a: 1 } })).toContain('guest: must be');
});

test('a saved step takes no link whose name has a count after it', async () => {
  const url = await visit(`<a href="#" data-says="issues">Issues 12</a>${SAYS}`);
  await agent.save('open_issues', url, [click('Issues')]);
  const answer = await agent.fail('open_issues');
  expect(plain(answer)).toContain('These are close:\n- [link "Issues 12"]');
  expect(answer).not.toContain('Did issues');
});

test('calls at once take turns, each from the start page', async () => {
  const url = await visit(orderForm());
  await agent.save('order', url, [fill('Guest', '{{guest}}'), click('Send order')], takes('guest'));
  const guests = ['Ana', 'Ben', 'Cy'];
  const answers = await Promise.all(guests.map((guest) => agent.run('order', { guest })));
  expect(answers.map((answer) => /guest=(\w+)/.exec(answer)[1])).toEqual(guests);
});

test('a start page with a fragment is loaded anew each time', async () => {
  const url = `${await visit(`<button onclick="this.after(' Once')">Add</button>`)}#/cart`;
  await agent.save('add', url, [click('Add')]);
  await agent.run('add');
  await agent.run('add');
  expect((await agent.read()).match(/Once/g)).toHaveLength(1);
});

test('a step waits for a page that is still fetching its form', async () => {
  // Longer than the wait for the page to settle and the wait for a target together.
  const slow = agent.site.page((_, response) => setTimeout(() => response.end(), 5500));
  const late = script(
    `fetch('${slow}').then(() => document.body.insertAdjacentHTML('beforeend', '${button('Go', 'it')}'))`,
  );
  await visit('Home');
  await agent.save('go', agent.site.page(`Loading${SAYS}${late}`), [click('Go')]);
  expect(await agent.run('go')).toContain('Did it');
});

describe('an argument', () => {
  test('fills text, picks an option, sets a checkbox, and may be left out or have a default', async () => {
    const url = await visit(orderForm());
    const schema = takes('guest', 'tea');
    Object.assign(schema.properties, { wrap: { type: 'boolean' }, cups: { type: 'integer', default: 2 } });
    const steps = [
      fill('Guest', '{{guest}}'),
      fill('Note', '{{ cups }}'),
      select('Tea', '{{tea}}'),
      check('Gift wrap', '{{wrap}}'),
    ];
    await agent.save('order', url, [...steps, click('Send order')], schema);
    expect(await agent.run('order')).toContain('Got ?guest=&note=2&tea=Assam&wrap=on');
    const answer = await agent.run('order', { guest: '{{tea}}$&"\n', tea: 'Sencha', wrap: false, cups: 5 });
    expect(answer).toMatch(/Got \?guest=\{\{tea\}\}\$&"\+?&note=5&tea=Sencha$/m);
  });

  test('in a target is a name, and never a reference, a role or a place', async () => {
    const url = await visit(`${button('e1', 'e1')}${button('Delete', 'harm')}${SAYS}`);
    await agent.save('pick', url, [click('{{name}}')], takes('name'));
    expect(await agent.run('pick', { name: 'e1' })).toContain('Did e1');
    expect(await agent.fail('pick', { name: 'button "Delete"' })).not.toContain('Did harm');
    expect(await agent.fail('pick', { name: ' ' })).toMatch(/^invalid_input: .*step 1 \(click\) would name nothing/);
  });

  test('in the address stays a value of that site, and a tool without steps shows the page', async () => {
    const [receipt, home] = [agent.site.page(RECEIPT), await visit('Home')];
    await agent.save('search', `${receipt}?q={{q}}`, [], takes('q'));
    expect(await agent.run('search', { q: 'a&b=#c' })).toMatch(/\?q=a%26b%3D%23c[\s\S]*Got \?q=a&b=#c/);
    await agent.save('show', `${agent.site.origin}/teas/{{id}}/`, [], takes('id'));
    expect(await agent.fail('show', { id: '..' })).toMatch(/^invalid_input: .*id is a part of an address/);
    for (const url of [
      'http://{{q}}/',
      'http://{{q}}.localhost/',
      `${agent.site.origin}{{q}}`,
      `http://{{q}}@localhost/`,
      'javascript:{{q}}',
    ])
      expect(await agent.refusal('go', url, [], takes('q'))).toMatch(/^invalid_input: /);

    const onwards = agent.site.page((request, response) =>
      response.writeHead(302, { location: new URL(request.url, home).searchParams.get('to') }).end(),
    );
    await agent.save('onwards', `${onwards}?to={{to}}`, [click('Go')], takes('to'));
    const to = agent.site.page(button('Go', 'harm') + SAYS, agent.site.otherSite);
    expect(await agent.fail('onwards', { to })).toContain('No step was run');
  });

  test('that is misspelt is refused, and one may have a space in its name', async () => {
    const url = await visit(orderForm());
    await agent.save('order', url, [fill('Guest', '{{first name}}'), click('Send order')], takes('first name'));
    expect(await agent.fail('order', { name: 'Ana' })).toMatch(/^invalid_input: .*"name"\. It takes first name\./);
    expect(await agent.run('order', { 'first name': 'Ana' })).toContain('Got ?guest=Ana&');
  });

  test("for an ARIA list is an option's name, and never a place", async () => {
    const option = (name, says) => `<div role=option data-says=${says}>${name}</div>`;
    const list = option('Large', 'harm') + option('Small', 'it');
    const url = await visit(`<div role=listbox aria-label=Size>${list}</div>${SAYS}`);
    await agent.save('size', url, [select('Size', '{{size}}')], takes('size'));
    expect(await agent.fail('size', { size: 'Large" near "Size' })).not.toContain('Did harm');
  });

  test('is a key only from a list', async () => {
    const url = await visit(orderForm());
    expect(await agent.refusal('key', url, [press('{{key}}')], takes('key'))).toContain('enum of keys');
    await agent.save('key', url, [press('{{key}}', 'Guest')], { properties: { key: { enum: ['Enter'] } } });
    expect(await agent.run('key', { key: 'Enter' })).toContain('Got ?guest=');
  });
});

describe('a reference', () => {
  test('is saved as role and name, from documents that have gone too, and outlasts unrelated changes', async () => {
    const url = await visit(orderForm());
    const reading = await agent.read();
    const [guest, send] = [referenceOf(reading, 'textbox "Guest"'), referenceOf(reading, 'button')];
    await agent.act(fill(guest, 'Ana'), click(send));
    await agent.save('order', url, [fill(guest, '{{guest}}'), click(send)], takes('guest'));
    expect(agent.stored('order').steps.map(({ target }) => target)).toEqual([
      'textbox "Guest" near "Note"',
      'button "Send order" near "Guest"',
    ]);
    expect(await agent.refusal('other', url, [click(referenceOf(reading, 'checkbox'))])).toContain('in no open page');

    const newsletter =
      '<aside><h2>News</h2><label>Guest <input></label></aside><footer><button>Send order</button></footer>';
    change(url, `<nav><a href=/>Guest</a></nav><main class=new>${orderForm(newsletter)}</main>`);
    expect(await agent.run('order', { guest: 'Ben' })).toContain('Got ?guest=Ben&');
  });

  test('among namesakes keeps to its row, and fails rather than take another', async () => {
    const url = await visit(rows('Assam', 'Earl Grey', 'Earl Grey Decaf'));
    const [, second] = (await agent.read()).match(/e\d+(?= button)/g);
    expect(await agent.save('remove', url, [click(second)])).toContain(
      JSON.stringify('button "Remove" in "Earl Grey" and "In stock"'),
    );
    change(url, rows('Oolong', 'Earl Grey Decaf', 'Earl Grey'));
    expect(await agent.run('remove')).toMatch(/Did Earl Grey$/m);

    change(url, rows('Earl Grey Decaf').replace('<table>', '<table><tr><td>Earl Grey<td>Sold out'));
    const failure = await agent.fail('remove');
    expect(failure).toContain('Nothing of that name is in that place. These are elsewhere:');
    expect(failure).not.toContain('Did ');
  });

  const card = (tea) => `<div class=card><div><h3>${tea}</h3></div><div>£4 ${button('Add', tea)}</div></div>`;
  test.each([
    ['cards', card('Assam') + card('Sencha'), 'button "Add" in "Sencha"'],
    [
      'headings',
      `<h2>Assam</h2>${button('Add', 'Assam')}<h2>Sencha</h2>${button('Add', 'Sencha')}`,
      'button "Add" in "Sencha"',
    ],
    [
      'labelled regions',
      ['Assam', 'Sencha'].map((tea) => `<nav aria-label=${tea}>${button('Add', tea)}</nav>`).join(''),
      'button "Add" in "Sencha"',
    ],
    ['nothing but order', button('Add', 'Assam') + button('Add', 'Sencha'), 'button "Add" 2 of 2'],
    ['no name', `<ul><li>Assam ${button('', 'Assam')}<li>Sencha ${button('', 'Sencha')}</ul>`, 'button "" in "Sencha"'],
    [
      'braces and quotes',
      button('A', 'Assam') + button('{{x}} "y" \\n', 'Sencha'),
      'button "{{\\"{{\\"}}x}} \\"y\\" \\\\n" near "A"',
    ],
  ])('is told apart by %s', async (_, html, target) => {
    const url = await visit(`<style>button { min-height: 2em }</style>${html}${SAYS}`);
    await agent.save('add', url, [click((await agent.read()).match(/e\d+(?= button)/g)[1])]);
    expect(agent.stored('add').steps).toEqual([{ do: 'click', target }]);
    expect(await agent.run('add')).toContain('Did Sencha');
  });

  test('that the page has given another meaning is saved as it was at each use', async () => {
    const url = await visit(
      `<button onclick="this.textContent == 'Next' ? this.textContent = 'Finish' : this.after('Finished')">Next</button>`,
    );
    const steps = Array(2).fill(click(referenceOf(await agent.read(), 'button')));
    await agent.act(...steps);
    await agent.save('wizard', url, steps);
    expect(await agent.run('wizard')).toContain('Finished');
  });

  test('in a frame, and as the end of a drag, lasts too', async () => {
    const board = `<button draggable=true>Card</button> <button ondragover="event.preventDefault()" ondrop="this.after('Dropped')">Bin</button>`;
    const url = await visit(`<iframe src="${agent.site.page(board)}"></iframe>`);
    await agent.save('bin', url, [drag(...(await agent.read()).match(/e\d+(?= button)/g))]);
    expect(await agent.run('bin')).toContain('Dropped');
  });

  test('can be written with an argument as its surroundings', async () => {
    const url = await visit(
      `<ul>${['Assam – £3', 'Sencha (£4.50)'].map((tea) => `<li>${tea} ${button('Add', tea)}`).join('')}</ul>${SAYS}`,
    );
    await agent.save('add', url, [click('button "Add" in "{{tea}}"')], takes('tea'));
    expect(await agent.run('add', { tea: 'sencha' })).toContain('Did Sencha');
    expect(await agent.act(click('"Add" in "Assam"'))).toContain('Did Assam');
  });
});

test('a step is not run in the first tab when an earlier one has opened another', async () => {
  const pay = agent.site.page(button('Confirm', 'it') + SAYS);
  const url = await visit(`<a target=_blank href=${pay}>Pay</a> ${button('Confirm', 'harm')}${SAYS}`);
  await agent.save('pay', url, [click('Pay'), click('Confirm')]);
  const failure = await agent.fail('pay');
  expect(failure).toContain('Step 2 of 2 (click "Confirm") failed. A new tab has opened');
  expect(failure).not.toContain('Did harm');
});

test('when the site has changed, the call fails at that step, shows the page, and the tool can be mended', async () => {
  const url = await visit(orderForm());
  await agent.save('order', url, [fill('Guest', '{{guest}}'), click('Send order')], takes('guest'));
  change(url, orderForm('<h1>New look</h1>').replace('Send order', 'Buy'));
  const failure = plain(await agent.fail('order', { guest: 'Ana' }));
  expect(failure).toContain('Step 2 of 2 (click "Send order") failed.');
  expect(failure).toContain('"steps":[{"do":"fill","target":"Guest","value":"{{guest}}"}');
  expect(failure).toMatch(/# New look[\s\S]*\[textbox "Guest" value="Ana"\][\s\S]*\[button "Buy"\]/);

  await agent.save('order', url, [fill('Guest', '{{guest}}'), click('Buy')], takes('guest'));
  expect(await agent.run('order', { guest: 'Ben' })).toContain('Got ?guest=Ben&');
  expect(filesIn(agent.folder)).toHaveLength(1);
});

describe('a password', () => {
  const SECRET = 'Tr0ub4dor&3';
  const login = () => `<form action="${agent.site.page('Welcome')}" method=post>
    <label>User <input></label> <label>Magic word <input type=password></label> <button>Log in</button></form>`;

  test('has to be an argument, however the steps would hold it', async () => {
    const url = await visit(login());
    const withDefault = { properties: { word: { type: 'string', default: SECRET } } };
    for (const [steps, schema] of [
      [[fill('Magic word', SECRET)]],
      [[fill(referenceOf(await agent.read(), 'textbox "Magic word"'), SECRET)]],
      [[click('Magic word'), fill(undefined, SECRET)]],
      [[click('Magic word'), press('T')]],
      [[fill('Magic word', 'Tr0ub{{word}}')], takes('word')],
      [[fill('Magic word', '{{word}}')], withDefault],
      [[click('Next'), fill('New password', SECRET)]],
    ])
      expect(await agent.refusal('log_in', url, steps, schema)).toMatch(
        /Nothing was saved\. Step \d .* password field/,
      );
    expect(filesIn(agent.folder)).toEqual([]);

    await agent.save(
      'log_in',
      url,
      [fill('User', 'ana'), fill('Magic word', '{{word}}'), click('Log in')],
      takes('word'),
    );
    const answer = await agent.run('log_in', { word: SECRET });
    expect(answer).toContain('Welcome');
    expect(answer + readFileSync(agent.pathOf('log_in'), 'utf8')).not.toContain(SECRET);
  });

  test('that a saved tool has typed is kept out of the mended one', async () => {
    const url = await visit(login());
    await agent.save('log_in', url, [fill('Magic word', '{{word}}')], takes('word'));
    await agent.run('log_in', { word: 'by-the-t00l' });
    expect(await agent.refusal('log_in', url, [fill('Renamed', 'by-the-t00l')])).toContain('password field');
  });

  test('field that is in no open page is judged by its own name alone', async () => {
    const url = await visit('<a href=/settings>Password</a>');
    expect(await agent.refusal('log_in', url, [fill('Password', 'never-typed')])).toContain('password field');
    await agent.save('log_in', url, [fill('textbox "Login" near "Password"', 'ana')]);
  });

  test('that was typed is known when its page has gone, wherever it turns up', async () => {
    const url = await visit(login());
    await agent.act(fill('User', 'ana'), press('Tab'), fill(undefined, SECRET), click('Log in'));
    const refusals = [
      await agent.refusal('log_in', url, [fill('User', 'ana'), press('Tab'), fill(undefined, SECRET)]),
      await agent.refusal('log_in', `${url}?p=${encodeURIComponent(SECRET)}`, []),
      await agent.refusal('log_in', url, [], { properties: { word: { description: `Such as ${SECRET}` } } }),
    ];
    for (const refusal of refusals) expect(refusal).toContain('holds text that was typed into a password field');
    expect(refusals.join()).not.toContain(SECRET);
  });
});

test("a saved tool never takes a name of the site's own, and gives its name up when the site wants it", async () => {
  const url = await visit(native(tool('mine')) + button('Go', 'it') + SAYS);
  expect(await agent.refusal('mine', url, [click('Go')])).toContain('The site has a tool "mine" of its own');
  expect(await agent.refusal('webmcp_go', url, [click('Go')])).toContain("pagewire's own");
  await agent.save('later', url, [click('Go')]);
  expect(await agent.names()).toEqual(['later', 'mine']);

  await agent.call('webmcp_navigate', { to: agent.site.page(native(tool('later'))) });
  expect(await agent.names()).toEqual(['later', 'saved_later']);
  expect(await agent.run('later')).toContain('later ran');
  expect(await agent.run('saved_later')).toContain('Did it');
  expect(await agent.names()).toEqual(['mine', 'saved_later']);
});

test.each([
  [['../up', []], 'The name takes'],
  [['go', [fill('Guest', '{{gust}}')], takes('guest')], 'Step 1 (fill) uses {{gust}}, which is not among'],
  [['go', [click('Send order'), { do: 'press' }]], 'Step 2 (press) needs a value'],
  [['go', [{ do: '{{verb}}', target: 'Guest' }], takes('verb')], 'steps[0].do: must be'],
  [['go', [], { type: 'array' }], '"type": "object"'],
])('a slip is named, and nothing is written: %j', async ([name, steps, schema], fault) => {
  expect(await agent.refusal(name, agent.site.page(orderForm()), steps, schema)).toContain(fault);
  expect(filesIn(agent.folder)).toEqual([]);
});
