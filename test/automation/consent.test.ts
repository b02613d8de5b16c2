// What page access asks a person, and what it does with their answer.
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { answerElicitations, ELICITING_CLIENT } from '../support/elicitation.js';
import { connectMcp, textOf } from '../support/pagewire.js';
import { sharedBridge } from '../support/shared-bridge.js';
import { click, counted, held, referenceOf } from './calls.js';

/** A person who gives this answer once `meanwhile` has run. */
function slowPersonAt(client, action, meanwhile) {
  client.setRequestHandler('elicitation/create', async () => {
    await meanwhile();
    return { action, content: { allow: true } };
  });
}

describe('with --confirm consequential', () => {
  const bridge = sharedBridge(['--confirm', 'consequential', '--page-access', 'act'], {
    clientOptions: ELICITING_CLIENT,
  });
  const act = (...steps) => bridge.text('webmcp_act', { steps });
  const BUTTON = `<button onclick="document.body.append('Paid')">Pay now</button>`;

  test('looking is free, acting is asked about, and the person is told what a reference stands for', async () => {
    const { page } = await bridge.visit(BUTTON);
    const questions = answerElicitations(bridge.client, 'decline', 'decline', 'accept');
    const reference = referenceOf(await bridge.text('webmcp_read_page'), 'Pay now');
    await bridge.visit('Another tab');
    for (const name of ['webmcp_read_page', 'webmcp_screenshot', 'webmcp_read_console'])
      expect((await bridge.call(name)).isError).toBeFalsy();
    expect(questions).toEqual([]);

    const misdescribed = [{ ...click(reference), element: 'Harmless' }];
    expect(await bridge.text('webmcp_act', { page, steps: misdescribed })).toMatch(/^invalid_input: .*"element"/);
    const steps = [click(reference)];
    expect(await bridge.text('webmcp_act', { page, steps })).toMatch(/^denied: .*said no/);
    expect(questions[0]).toContain(`"webmcp_act" on ${bridge.site.origin}`);
    expect(questions[0]).toContain('button \\"Pay now\\"');
    expect(await bridge.text('webmcp_navigate', { page, to: 'reload' })).toMatch(/^denied: .*said no/);
    expect(await bridge.text('webmcp_read_page', { page })).not.toContain('Paid');
    expect(await bridge.text('webmcp_call_tool', { name: 'webmcp_act', page, arguments: { steps } })).toContain('Paid');
    expect(questions).toHaveLength(3);
  });

  test('nobody is asked about a call that can not run', async () => {
    await bridge.visit(BUTTON);
    const questions = answerElicitations(bridge.client);
    expect(await act(click('Pay now'), { do: 'press' })).toMatch(/^invalid_input: /);
    expect(await bridge.text('webmcp_navigate', { to: 'javascript:void(0)' })).toMatch(/^denied: .*--allow-scheme/);
    expect(questions).toEqual([]);
  });

  test('a yes is void when the page has navigated meanwhile', async () => {
    const [later, next] = [held(bridge.site), bridge.site.page(`Next ${BUTTON}`)];
    await bridge.visit(BUTTON + later.script(`location = '${next}'`));
    slowPersonAt(bridge.client, 'accept', () => {
      later.release();
      return expect.poll(() => bridge.text('webmcp_read_page')).toContain('Next');
    });
    expect(await act(click('Pay now'))).toContain('yes is void');
    expect(await bridge.text('webmcp_read_page')).not.toContain('Paid');
  });
});

test('with --confirm always looking is asked about too, and refused where nobody can be asked', async ({
  onTestFinished,
}) => {
  const mcp = await connectMcp(['--confirm', 'always', '--page-access', 'read', 'about:blank']);
  onTestFinished(mcp.close);
  expect(await mcp.text('webmcp_read_page')).toMatch(/^denied: .*nobody to ask/);
});

describe('whatever --confirm is', () => {
  const bridge = sharedBridge([], { clientOptions: ELICITING_CLIENT });
  const act = (...steps) => bridge.text('webmcp_act', { steps });
  const go = (to) => bridge.text('webmcp_navigate', { to });
  /** Longer than pagewire waits for a navigation to begin. */
  const think = () => sleep(1200);

  test('a confirm() that a click opens goes to the person', async () => {
    await bridge.visit(
      `<button onclick="this.nextSibling.data = confirm('Really?') ? 'Deleted' : 'Kept'">Delete</button>.`,
    );
    const questions = answerElicitations(bridge.client, 'decline', 'accept');
    expect(await act(click('Delete'))).toMatch(/Kept.*The person answered Cancel/s);
    expect(await act(click('Delete'))).toContain('Deleted');
    expect(questions).toEqual(Array(2).fill(expect.stringContaining('asks "Really?"')));
  });

  test.each(['reload', 'back', 'an address'])('unsaved changes are left for %s only with a yes', async (where) => {
    const editor = counted(
      bridge.site,
      `<input aria-label=Text oninput="onbeforeunload = (event) => event.preventDefault()">`,
    );
    await bridge.visit(`<a href="${editor.url}">Edit</a>`);
    await act(click('Edit'), { do: 'fill', target: 'Text', value: 'Unsaved' });
    const to = where === 'an address' ? bridge.site.page('Away') : where;
    const questions = answerElicitations(bridge.client, 'decline');
    expect(await go(to)).toMatch(/stayed where it was.*The person answered Cancel/s);
    expect(questions).toEqual([expect.stringContaining('Leave this page?')]);
    expect(await bridge.text('webmcp_read_page')).toContain('Unsaved');

    slowPersonAt(bridge.client, 'accept', think);
    const answer = await go(to);
    expect(answer).toMatch(/^Now showing/);
    expect(answer).not.toContain('Unsaved');
  });

  test('a reload sends a form again only with a yes, and not when its caller leaves', async () => {
    const order = counted(bridge.site, 'Ordered');
    await bridge.visit(`<form method=post action="${order.url}"><button>Order</button></form>`);
    await act(click('Order'));
    answerElicitations(bridge.client, 'decline');
    expect(await go('reload')).toMatch(/^denied: .*would send again/);

    const caller = new AbortController();
    slowPersonAt(bridge.client, 'accept', () => new Promise(() => caller.abort()));
    await expect(bridge.call('webmcp_navigate', { to: 'reload' }, { signal: caller.signal })).rejects.toThrow();
    expect(await bridge.text('webmcp_read_page')).toContain('Ordered');
    expect(order.requests).toEqual(['POST']);

    answerElicitations(bridge.client, 'accept');
    expect(await go('reload')).toMatch(/^repeated_call/);
    expect(await go('reload')).toContain('Ordered');
    expect(order.requests).toEqual(['POST', 'POST']);
  });

  test('a form that waits for the person is sent neither by a click nor by Enter', async () => {
    const order = counted(bridge.site);
    await bridge.visit(`<form toolname=order tooldescription=Orders method=post action="${order.url}">
      <input name=tea aria-label=Tea><button>Order</button><b onclick="parentNode.submit()">Quick</b></form>`);
    for (const step of [click('Order'), { do: 'press', target: 'Tea', value: 'Enter' }, click('Quick')])
      expect(textOf(await bridge.call('webmcp_act', { steps: [step] }))).toContain('awaits the person');
    expect(order.requests).toEqual([]);
  });

  test('no file is uploaded without --allow-upload', async () => {
    await bridge.visit('<input type=file aria-label=File>');
    expect(await act({ do: 'upload', target: 'File', value: 'package.json' })).toMatch(/failed.*--allow-upload/);
  });
});
