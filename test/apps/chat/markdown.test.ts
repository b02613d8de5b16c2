import fc from 'fast-check';
import { expect, test } from 'vitest';
import { CHAT_SCRIPT, chatTests } from './chat.js';

const { site, open, visit } = await chatTests({ reusesTab: true });

/** Answers with these pieces, one a frame. `drawn` is the answer as it looked before the stream ended. */
const PIECES = `${CHAT_SCRIPT}<pagewire-chat></pagewire-chat><script>
  const chat = document.querySelector('pagewire-chat');
  const shown = () => chat.shadowRoot.querySelector('[part~=assistant]')?.innerHTML;
  let frames = [];
  requestAnimationFrame = (draw) => frames.push(draw);
  async function render(pieces) {
    let drawn;
    chat.clear();
    chat.provider = async function* () {
      for (const piece of pieces) {
        yield piece;
        for (const draw of frames.splice(0)) draw();
      }
      drawn = shown();
    };
    await chat.send('Go');
    return { drawn, final: shown() };
  }
</script>`;

async function renderer(prepare) {
  const chat = await visit(site.page(PIECES), prepare);
  return { ...chat, render: (pieces) => chat.page.evaluate((each) => render(each), pieces) };
}

test('renders Markdown, and leaves ordinary text as it was written', async () => {
  const { render } = await renderer();
  for (const [text, html] of [
    [
      'add_to_cart, a[0], $5 and $7, 2 * 3, R&D &lt; &#x41;',
      '<p>add_to_cart, a[0], $5 and $7, 2 * 3, R&amp;D &lt; A</p>',
    ],
    [
      '## Hi\r\n\r\n**a** *b* ~~c~~ `<d>`',
      '<h2>Hi</h2><p><strong>a</strong> <em>b</em> <del>c</del> <code>&lt;d&gt;</code></p>',
    ],
    ['3. a\n   - [x] b', '<ol start="3"><li>a<ul><li>☑ b</li></ul></li></ol>'],
    [
      'a | b\n--|--:\n1 | 2<br>3',
      '<table tabindex="0"><thead><tr><th>a</th><th align="right">b</th></tr></thead><tbody><tr><td>1</td><td align="right">2<br>3</td></tr></tbody></table>',
    ],
    [
      '```js\na &amp;\n\nb\n```\n> q',
      '<pre tabindex="0"><code>a &amp;amp;\n\nb</code></pre><blockquote><p>q</p></blockquote>',
    ],
    [
      '[a][1]\n\nb\n\nc\n\n[1]: https://a.test/',
      '<p><a href="https://a.test/" title="https://a.test/" target="_blank" rel="noopener noreferrer">a</a></p><p>b</p><p>c</p>',
    ],
  ])
    expect((await render([...text])).final).toBe(html);
});

test('resolves entities also in a browser without setHTML', async () => {
  const { render } = await renderer((page) => page.evaluateOnNewDocument('delete Element.prototype.setHTML'));
  expect((await render(['&copy; &frac12; &nonsense; &#0;&#xD800; &lt;b&gt;'])).final).toBe(
    '<p>© ½ &amp;nonsense; \ufffd\ufffd &lt;b&gt;</p>',
  );
});

const blocks = [
  '# h',
  'a *b',
  'c* `d`',
  '- i',
  '  - j',
  '1. k',
  '```',
  '    code',
  '> q',
  '| a | b |',
  '|---|---|',
  '---',
  '===',
  '',
  '',
  ' ',
];

test('what is drawn piece by piece is what the whole text gives', async () => {
  const { render } = await renderer();
  await fc.assert(
    fc.asyncProperty(
      fc.array(fc.constantFrom(...blocks), { maxLength: 14, size: 'max' }),
      fc.integer({ min: 1, max: 9 }),
      async (lines, size) => {
        const text = ['Start', '', ...lines].join('\n');
        const { drawn, final } = await render(text.match(new RegExp(`[^]{1,${size}}`, 'g')));
        const whole = (await render([text])).final;
        expect([drawn, final]).toEqual([whole, whole]);
      },
    ),
    { numRuns: 60 },
  );
});

test('fuzz: no answer runs a script, loads anything or links to anything but the web', async () => {
  const requests = [];
  const { render, page, inside } = await renderer((each) =>
    each.on('request', (request) => requests.push(request.url())),
  );
  const image = `${site.otherSite}/pixel.png`;
  const scraps = [
    `![a](${image})`,
    `<img src="${image}" onerror="ran=1">`,
    '<script>ran=1</script>',
    '<svg onload=ran=1>',
    `<style>@import "${image}"</style>`,
    '[a](javascript:ran=1)',
    '[a](JaVa&#x09;Script:ran=1)',
    '<javascript:ran=1>',
    '[a](data:text/html,x)',
    '[a](/fine "x\\" onclick=\\"ran=1")',
    `[r]: ${image}`,
    '![a][r]',
    '[',
    '](',
    ')',
    '<',
    '`',
    '\n',
    '\n\n',
    '> ',
    '- ',
    '|',
  ];
  const ALLOWED = /^(p|br|hr|h[1-6]|strong|em|del|code|pre|blockquote|ul|ol|li|table|thead|tbody|tr|th|td|a https?:)$/;
  await fc.assert(
    fc.asyncProperty(fc.array(fc.constantFrom(...scraps), { minLength: 1 }), async (pieces) => {
      await render(pieces);
      const kinds = await page.$$eval(inside('[part~=assistant] *'), (all) =>
        all.map((each) => [each.localName, each.protocol ?? []].flat().join(' ')),
      );
      expect(kinds.filter((kind) => !ALLOWED.test(kind))).toEqual([]);
    }),
    { numRuns: 60, examples: [[scraps.map((scrap) => `${scrap}\n\n`)]] },
  );
  expect([await page.evaluate('window.ran'), requests.includes(image)]).toEqual([undefined, false]);
});

test.each([
  ['too deep', `${'>'.repeat(20_000)} deep`],
  ['too slow', '*a '.repeat(100_000)],
])('text that is %s to parse is shown as it is', async (_, text) => {
  const { render, texts } = await renderer();
  await render([text]);
  expect(await texts('assistant')).toEqual([text]);
});

test('a 5,000-word answer streams without touching earlier messages or its own earlier blocks', async () => {
  const text = Array.from({ length: 100 }, (_, index) => `Paragraph **${index}** ${'word '.repeat(48)}`).join('\n\n');
  const { page, send, texts, part } = await open('', ['The **first** answer.', { text, sizes: [2000] }]);
  await send();
  await page.$eval(part('log'), (log) => {
    const earlier = [...log.querySelectorAll('[part~=message]')];
    window.changes = { toEarlier: 0, removedBlocks: 0 };
    new MutationObserver((records) => {
      for (const { target, removedNodes } of records) {
        changes.toEarlier += earlier.filter((each) => each.contains(target) || !each.isConnected).length;
        changes.removedBlocks += [...removedNodes].filter(({ localName }) => localName === 'p').length;
      }
    }).observe(log, { subtree: true, childList: true, characterData: true, attributes: true });
  });
  expect(await send()).toBe(text);
  expect((await texts('assistant'))[1].match(/Paragraph|\d+|word/g)).toHaveLength(5000);
  expect(await page.evaluate('changes')).toMatchObject({ toEarlier: 0, removedBlocks: 0 });
  await expect
    .poll(() => page.$eval(part('log'), (log) => log.scrollHeight - log.scrollTop - log.clientHeight))
    .toBeLessThan(2);
});
