// Real software, worked as an agent would: by what each answer shows.

import { expect, test } from 'vitest';
import { reactBundle } from '../support/react-bundle.js';
import { check, click, fill, plain, press, referenceOf, select, sharedAgent, wait } from './steps.js';

const agent = sharedAgent([], { reusesTab: true });

const bundle = (name) => reactBundle(`test/automation/fixtures/${name}.tsx`);

function openApp(name) {
  const { routes } = agent.site;
  if (!routes.has(`/${name}.js`)) routes.set(`/${name}.js`, bundle(name));
  return agent.visit(`<div id="root"></div><script src="/${name}.js"></script>`);
}

test("one call fills a React form's controlled fields, and shows the server's answer", async () => {
  let booked;
  agent.site.routes.set('/api/book', async (request, response) => {
    booked = await new Response(request).json();
    setTimeout(() => response.end('Booked as number 7'), 300);
  });
  await openApp('booking');
  const answer = await agent.act(
    fill('Guest', 'Zoë O’Neil 🍵'),
    fill('Phone', '5551234'),
    fill('Day', '2027-03-31'),
    fill('Guests', 3),
    select('Room', 'Suite'),
    check('breakfast'),
    check('I agree'),
    fill('Wishes', 'A view.\nNo stairs.'),
    click('Book'),
  );
  expect(booked).toEqual({
    guest: 'Zoë O’Neil 🍵',
    phone: '555-1234',
    day: '2027-03-31',
    guests: '3',
    room: 'suite',
    meal: 'breakfast',
    agrees: true,
    wishes: 'A view.\nNo stairs.',
  });
  expect(answer).toContain('Booked as number 7');
  // The phone number's mask is no change of its value.
  expect(answer).not.toContain('another value');
});

test("Material UI's autocomplete, select, checkbox and switch", async () => {
  await openApp('widgets');
  const suggested = await agent.act(fill('Tea', 'kee'));
  expect(plain(suggested)).toMatch(/\[option "Keemun"\]\n\[option "Keemun Hao Ya"\]/);
  await agent.act(click(referenceOf(suggested, 'option "Keemun Hao Ya"')));
  const steps = [select('Size', 'Large'), check('Gift wrap'), check('Rush'), click('Buy')];
  expect(await agent.act(...steps)).toContain('Ordered Keemun Hao Ya, Large, true, true');
  expect(await agent.act(select('Tea', 'Sencha'), click('Buy'))).toContain('Ordered Sencha,');
  expect(await agent.act(fill('Tea', 'dar'), press('ArrowDown'), press('Enter'), click('Buy'))).toContain(
    'Ordered Darjeeling,',
  );
  expect(plain(await agent.failure(select('Size', 'Huge')))).toContain('- [option "Small"]\n- [option "Large"]');
});

test("Material UI's tabs, menu and dialog", async () => {
  await openApp('widgets');
  expect(plain(await agent.act(click('Account')))).toMatch(/\[tab "Account" selected\][\s\S]*\[button "More"\]/);
  expect(plain(await agent.act(click('More')))).toContain('[menuitem "Close account"]');
  expect(plain(await agent.act(click('Close account'), wait('Close your account?')))).toContain('[button "Keep it"]');
  expect(plain(await agent.read())).toMatch(/^A dialog "Close your account\?" is in front of the page:\n/);
  expect(plain(await agent.failure(click('More')))).toContain('is covered by [dialog "Close your account?"]');
  expect(await agent.act(click('Delete'))).toContain('The account is closed');
});
