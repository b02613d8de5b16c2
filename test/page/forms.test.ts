import { describe, expect, test } from 'vitest';
import { HELPERS, namesIn, REGISTRIES, SCRIPT, useBrowser } from './support.js';

const HEAD = SCRIPT + HELPERS;
const FIELDS = `
  <label>Name <b>here</b> <input name=text required pattern="[a-z]+" minlength=2></label>
  <input type=email name=email aria-description="By aria"><textarea name=area toolparamdescription="By attribute"></textarea>
  <input type=number name=count min=1 max=9><input type=number name=free step=any><input type=number name=off step=0.5 min=0.2>
  <input type=range name=range><input type=checkbox name=box>
  <label><input type=checkbox name=boxes value=1>One</label><label><input type=checkbox name=boxes value=2>Two</label>
  <fieldset toolparamdescription=Group><label><input type=radio name=radio value=x required> X </label><input type=radio name=radio value=y></fieldset>
  <label for=pick>Pick</label><label for=pick>one</label><select id=pick name=pick><option value="">None<option value=1>One</select>
  <label>Many <select name=many multiple><option>a<option>b</select></label>
  <input type=date name=date><input type=date name=when toolparamdescription=When><input type=time name=time><input type=time name=seconds step=1>
  <input type=datetime-local name=moment><input type=month name=month><input type=week name=week><input type=color name=color>
  <input type=hidden name=hidden><input type=hidden name=described toolparamdescription=Token><input type=file name=file>
  <input name=fixed readonly><input name=twin><input name=twin><input><fieldset disabled><input name=disabled></fieldset>
  <output name=output></output><input type=submit name=submitter><button name=button>Go</button>`;

const ORDER = `<form toolname=order tooldescription=Orders toolautosubmit>
  <input name=item required><input type=number name=count max=5><input type=checkbox name=gift>
  <select name=size><option>s<option>m</select><input type=date name=day>
  <input type=radio name=pay value=card checked><input type=radio name=pay value=cash>
  <input type=checkbox name=extras value=a checked><input type=checkbox name=extras value=b><button>Go</button>
</form><script>
  const form = document.forms[0];
  const log = [];
  for (const type of ['input', 'change']) form.addEventListener(type, ({ target }) => log.push(type + ' ' + target.name));
  form.onsubmit = (event) => {
    log.push('submit ' + event.agentInvoked);
    event.preventDefault();
    if (event.agentInvoked) event.respondWith(Promise.resolve(Object.fromEntries(new FormData(form))));
  };
</script>`;

const schemas = [];

describe.each(REGISTRIES)('forms in %s', (_, webmcp) => {
  const world = useBrowser({ webmcp });
  const withOrder = async (work, html = ORDER) => (await world.open(HEAD + html)).evaluate(work);
  const MANUAL = ORDER.replace('toolautosubmit', '');

  test('become a schema, the same in both', async () => {
    const page = await world.open(
      `${HEAD}<form toolname=all tooltitle=All tooldescription=Everything>${FIELDS}</form>`,
    );
    const { title, description, inputSchema } = await page.evaluate(async () => ({
      ...(await entry('all')),
      window: 0,
    }));
    expect([title, description, inputSchema.required]).toEqual(['All', 'Everything', ['text', 'radio']]);
    expect(Object.keys(inputSchema.properties)).toHaveLength(21);
    schemas.push(inputSchema);
    expect(inputSchema).toEqual(schemas[0]);
  });

  test('follow the DOM', async () => {
    const page = await world.open(
      `${HEAD}<form toolname=undescribed></form><form toolname="a b" tooldescription=d></form>`,
    );
    await page.evaluate(() =>
      document.body.insertAdjacentHTML('afterbegin', '<form toolname=late tooldescription=d></form>'),
    );
    await expect.poll(() => namesIn(page)).toEqual(['late']);
    expect(await page.evaluate(() => failure(add('late')))).toBe('InvalidStateError');
    await page.evaluate(() => {
      document.forms[0].setAttribute('toolname', 'renamed');
      document.forms[0].innerHTML = '<input name=added>';
    });
    const fields = () => page.evaluate(async () => Object.keys((await entry('renamed'))?.inputSchema.properties ?? {}));
    await expect.poll(fields).toEqual(['added']);
    await page.evaluate(() => document.forms[0].remove());
    await expect.poll(() => namesIn(page)).toEqual([]);
  });

  test('are filled, coerced and submitted, and answer through respondWith', async () => {
    const [answer, log] = await withOrder(async () => {
      const input = { item: 'tea', count: '3', gift: 'true', size: 'm', pay: 'cash' };
      const answer = await run('order', input);
      const events = [...log];
      return [[JSON.parse(answer), JSON.parse(await run('order', { extras: ['b'] })).extras], events];
    });
    expect(answer).toEqual([
      { item: 'tea', count: '3', gift: 'on', size: 'm', day: '', pay: 'cash', extras: 'a' },
      'b',
    ]);
    const filled = ['item', 'count', 'gift', 'size', 'pay'].flatMap((name) => [`input ${name}`, `change ${name}`]);
    expect(log).toEqual([...filled, 'submit true']);
  });

  test('refuse bad input before they change, and an invalid form before it is sent', async () => {
    const seen = await withOrder(async () => {
      const bad = [
        { other: 1 },
        { count: 'x' },
        { size: 'xl' },
        { gift: 'no' },
        { day: 'soon' },
        { count: null },
        { count: {} },
        { extras: 'a' },
      ];
      const errors = [];
      for (const input of bad) errors.push(await failure(run('order', { item: 'tea', ...input })));
      const untouched = log.length === 0;
      const invalid = await run('order', { item: 'tea', count: 9 }).catch(({ message }) => message);
      return { errors: [...new Set(errors)], untouched, invalid, isSent: log.includes('submit true') };
    });
    expect(seen).toEqual({
      errors: ['UnknownError'],
      untouched: true,
      invalid: expect.stringMatching(/count: .*5/),
      isSent: false,
    });
  });

  test('need preventDefault before respondWith, and respondWith after preventDefault', async () => {
    const seen = await withOrder(async () => {
      let early;
      form.onsubmit = (event) => {
        try {
          event.respondWith('too early');
        } catch (error) {
          early = error.name;
        }
        event.preventDefault();
      };
      return [await failure(run('order', { item: 'tea' })), early];
    });
    expect(seen).toEqual(['UnknownError', 'InvalidStateError']);
  });

  test('answer with null when they are sent for real', async () => {
    const html = `<iframe name=out></iframe>${ORDER.replace('<form', '<form target=out')}<script>form.onsubmit = null</script>`;
    expect(await withOrder(() => run('order', { item: 'tea' }), html)).toBe(null);
  });

  describe.each([
    ['by themselves', ORDER],
    ['by the person', MANUAL],
  ])('submitted %s', (_, html) => {
    test.each([
      ['event.preventDefault(); form.submit()', null],
      ['event.preventDefault(); HTMLFormElement.prototype.submit.call(form)', null],
      ['event.preventDefault(); await 0; form.submit()', null],
      ['event.preventDefault(); event.respondWith(new Promise(() => setTimeout(() => form.submit())))', null],
      ['form.remove()', null],
      ['event.preventDefault(); new FormData(form)', 'UnknownError'],
      ['event.preventDefault(); event.respondWith(Promise.reject())', 'UnknownError'],
      ['event.preventDefault(); await 0; event.respondWith("soon")', 'soon'],
      ['event.preventDefault(); event.respondWith("first"); event.respondWith("last")', 'last'],
    ])('with `%s` give %s', async (handler, expected) => {
      const script = `<script>form.target = 'out'; form.onsubmit = async (event) => { ${handler} }</script>`;
      const page = await world.open(`${HEAD}<iframe name=out></iframe>${html}${script}`);
      await page.evaluate(() => {
        window.call = run('order', { item: 'tea' }).catch(({ name }) => name);
        return next(document.modelContext, 'toolactivated').then(() => {});
      });
      if (html === MANUAL) await page.click('button');
      expect(await page.evaluate(() => call)).toBe(expected);
    });
  });

  test("refuse respondWith for the person's own submission, and once the call has ended", async () => {
    const seen = await withOrder(async () => {
      const events = [];
      const respond = (event) => failure((async () => event.respondWith('answer'))());
      form.onsubmit = (event) => {
        event.preventDefault();
        events.push({ event, during: respond(event) });
      };
      await run('order', { item: 'tea' });
      const late = await respond(events[0].event);
      form.requestSubmit();
      return [await events[0].during, late, await events[1].during];
    });
    expect(seen).toEqual(['no failure', 'InvalidStateError', 'InvalidStateError']);
  });

  test('keep waiting through a made-up submit event and a prevented reset', async () => {
    const seen = await withOrder(async () => {
      const call = run('order', { item: 'tea' });
      form.onreset = (event) => event.preventDefault();
      await next(document.modelContext, 'toolactivated');
      form.dispatchEvent(new SubmitEvent('submit', { cancelable: true }));
      form.reset();
      form.querySelector('button').click();
      return [JSON.parse(await call).item, log.slice(2)];
    }, MANUAL);
    expect(seen).toEqual(['tea', ['submit false', 'submit true']]);
  });

  test('wait for the person without toolautosubmit', async () => {
    const seen = await withOrder(async () => {
      const call = run('order', { item: 'tea' });
      await next(document.modelContext, 'toolactivated');
      const before = [...log];
      form.item.value = 'coffee';
      form.querySelector('button').click();
      const { item } = JSON.parse(await call);
      await new Promise((resolve) => setTimeout(resolve));
      form.querySelector('button').click();
      return [before, item, log.slice(2)];
    }, MANUAL);
    expect(seen).toEqual([['input item', 'change item'], 'coffee', ['submit true', 'submit false']]);
  });

  test.each(['reset', 'remove'])('end a waiting call on %s', async (method) => {
    const page = await world.open(HEAD + MANUAL);
    const error = await page.evaluate(async (method) => {
      const call = failure(run('order', { item: 'tea' }));
      await next(document.modelContext, 'toolactivated');
      form[method]();
      return call;
    }, method);
    expect(error).toBe('UnknownError');
  });
});
