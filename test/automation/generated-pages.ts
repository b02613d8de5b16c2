// Random pieces of HTML that mix layouts, ways of hiding and controls. Each word and number occurs once in a page.
import fc from 'fast-check';

const PIXEL = 'data:image/gif;base64,R0lGODlhAQABAIAAAMzMzAAAACwAAAAAAQABAAACAkQBADs=';

// In these templates, WORD and NUMBER are replaced by new ones, ID by one for the template, and each INNER by more HTML.
const TEXTS = ['WORD', ' WORD ', ' WORD WORD ', 'NUMBER', 'NUMBER', ' NUMBER ', ' $NUMBER.NUMBER ', '<br>'];
const CONTROLS = [
  '<button>WORD</button>',
  '<button disabled>NUMBER</button>',
  '<button aria-label="WORD">WORD</button>',
  '<button>WORD<span class="for-readers"> WORD</span></button>',
  '<button>NUMBER<sup>NUMBER</sup> <s>NUMBER</s></button>',
  '<a href="#">WORD <b>NUMBER</b></a>',
  '<a href="#">WORD<span hidden> WORD</span></a>',
  `<a href="#"><img src="${PIXEL}" alt="WORD" width="20" height="20"></a>`,
  '<span role="button" tabindex="0">WORD</span>',
  '<span role="switch" aria-checked="true">WORD</span>',
  ...['text', 'search', 'email', 'url', 'tel', 'password'].map(
    (type) => `<input type="${type}" aria-label="WORD" value="WORD">`,
  ),
  ...['submit', 'reset', 'button'].map((type) => `<input type="${type}" value="WORD">`),
  ...['checkbox', 'radio', 'file', 'range', 'color', 'time', 'month', 'week', 'datetime-local'].map(
    (type) => `<label><input type="${type}"> WORD</label>`,
  ),
  `<input type="image" src="${PIXEL}" alt="WORD" width="20" height="20">`,
  '<input type="hidden" value="WORD">',
  '<input type="date" title="WORD" value="2027-03-31">',
  '<input placeholder="WORD">',
  '<label for="ID">WORD</label><input id="ID" type="number" value="NUMBER">',
  '<input list="ID" aria-label="WORD"><datalist id="ID"><option>WORD</option></datalist>',
  '<textarea aria-label="WORD">WORD\nNUMBER</textarea>',
  '<label>WORD <select><option>WORD</option><option selected>WORD</option></select></label>',
  '<select multiple aria-label="WORD"><option selected>WORD</option><option>WORD</option></select>',
  '<div contenteditable role="textbox" aria-label="WORD">WORD</div>',
  '<progress value="1" max="4">WORD</progress>',
  '<meter value="0.5">WORD</meter>',
];
const OTHER_LEAVES = [
  '<span class="before" data-text="WORD"> WORD</span>',
  '<span class="after" data-text="NUMBER">NUMBER</span>',
  '<span class="before apart" data-text="NUMBER">NUMBER</span>',
  '<span class="after faded" data-text="WORD"></span>',
  '<q>WORD</q>',
  '<ruby>WORD<rt>WORD</rt></ruby>',
  '<svg width="90" height="20"><text y="15">WORD</text></svg>',
  '<math><mfrac><mn>NUMBER</mn><mn>NUMBER</mn></mfrac></math>',
  '<template>WORD</template>',
];
const LAYOUTS = [
  ...[
    'block',
    'inline',
    'inline-block',
    'contents',
    'flow-root',
    'flex',
    'inline-flex',
    'grid',
    'table',
    'table-cell',
  ].map((display) => `display:${display}`),
  'display:flex;gap:8px',
  'display:flex;flex-direction:row-reverse',
  'display:flex;flex-direction:column-reverse',
  'display:grid;grid-template-columns:auto auto',
  'order:-1',
  'float:left',
  'float:right',
  'columns:2',
  'margin:0 6px',
  'padding:0 6px',
  'position:relative',
  'position:relative;top:-6px;font-size:11px',
  'position:absolute',
  'position:absolute;right:0',
  'position:sticky;top:0',
  'transform:translateX(9px)',
  'overflow:hidden',
  'overflow:auto;height:20px',
  'overflow:hidden;height:20px',
  'overflow:hidden;width:40px;white-space:nowrap;text-overflow:ellipsis',
  'height:0',
  'vertical-align:super',
  'text-decoration:line-through',
  'text-transform:uppercase',
  'white-space:pre',
  'font-size:24px',
];
const HIDINGS = [
  'display:none',
  'visibility:hidden',
  'visibility:visible',
  'opacity:0',
  'opacity:.6',
  'font-size:0',
  'font-size:16px',
  'height:0;overflow:hidden',
  'position:absolute;left:-9999px',
  'position:absolute;clip:rect(0,0,0,0)',
  'position:absolute;width:1px;height:1px;overflow:hidden',
  'clip-path:inset(50%)',
  'transform:scale(0)',
  'text-indent:-9999px',
  'content-visibility:hidden',
];
const COLORS = [
  'color:#fff',
  'color:#000',
  'color:transparent',
  'background:#000',
  'background:#fff',
  'background:#123;color:#fff',
  'background:#123;color:#123',
  'background:linear-gradient(red,blue);color:#fff',
];
const shadow = (mode, html) => `<div><template shadowrootmode="${mode}">${STYLE}${html}</template>`;
const STYLE = `<style>.before::before, .after::after { content: attr(data-text) } .apart::before { margin-right: 6px }
  .faded::after { opacity: 0 } .for-readers { position: absolute; clip: rect(0, 0, 0, 0) }</style>`;
const CONTAINERS = [
  ...['b', 'sup', 'sub', 's', 'del', 'ins', 'small', 'h2', 'pre', 'blockquote', 'nav'].map(
    (tag) => `<${tag}>INNER</${tag}>`,
  ),
  '<div hidden>INNER</div>',
  '<div aria-hidden="true">INNER</div>',
  '<div inert>INNER</div>',
  '<ul><li>INNER</li><li>INNER</li></ul>',
  '<ol start="NUMBER"><li>WORD INNER</li></ol>',
  '<dl><dt>WORD</dt><dd>INNER</dd></dl>',
  '<fieldset><legend>WORD</legend>INNER</fieldset>',
  '<details><summary>WORD</summary>INNER</details>',
  '<details open><summary>WORD</summary>INNER</details>',
  '<table><caption>WORD</caption><tr><th>WORD</th><th>WORD</th></tr><tr><td>INNER</td><td>INNER</td></tr></table>',
  '<table><tr><th colspan="2">WORD</th></tr><tr><td rowspan="2">INNER</td><td>NUMBER</td></tr><tr><td>INNER</td></tr></table>',
  ...['open', 'closed'].flatMap((mode) => [
    `${shadow(mode, 'INNER<slot></slot>')}INNER</div>`,
    `${shadow(mode, '<slot name="a">WORD</slot> <slot name="b">WORD</slot>')}WORD<div slot="a">INNER</div></div>`,
  ]),
];

const { piece } = fc.letrec((tie) => {
  const inner = fc.array(tie('piece'), { minLength: 1, maxLength: 3 }).map((pieces) => pieces.join(''));
  const rule = fc.oneof(
    { weight: 4, arbitrary: fc.constantFrom(...LAYOUTS) },
    fc.constantFrom(...HIDINGS),
    fc.constantFrom(...COLORS),
  );
  const styled = fc
    .tuple(fc.constantFrom('div', 'span'), fc.array(rule, { minLength: 1, maxLength: 2 }), inner)
    .map(([tag, rules, html]) => `<${tag} style="${rules.join(';')}">${html}</${tag}>`);
  const container = fc
    .tuple(fc.constantFrom(...CONTAINERS), inner, inner)
    .map(([template, ...parts]) => template.replace(/INNER/g, () => parts.pop()));
  const leaf = fc.oneof(
    { weight: 5, arbitrary: fc.constantFrom(...TEXTS) },
    { weight: 2, arbitrary: fc.constantFrom(...CONTROLS) },
    fc.constantFrom(...OTHER_LEAVES),
  );
  return {
    piece: fc.oneof(
      { maxDepth: 4 },
      { weight: 4, arbitrary: leaf },
      { weight: 4, arbitrary: styled },
      { weight: 2, arbitrary: container },
    ),
  };
});

/** Faults that readings have. A piece is left out if it matches all patterns of one, and an entry goes with its fault. */
const UNFIXED = {
  "a formula or a table's cell is read although it has the color of an inline box's background": [
    /<span style="[^"]*background:#(000|123;color:#123)/,
    /<math|display:table/,
  ],
  'text off the page is read if its box reaches into the page': [
    /position:(absolute|relative|sticky).*position:absolute;right:0/s,
  ],
};
const showsUnfixedFault = (html) => Object.values(UNFIXED).some((all) => all.every((pattern) => pattern.test(html)));

/** Templates of HTML. Without a seed, they come from the suite's. */
export function samplePieces(parameters) {
  const pieces = fc.array(piece, { minLength: 2, maxLength: 3 }).map((all) => all.join(''));
  return fc.sample(
    pieces.filter((html) => !showsUnfixedFault(html)),
    { unbiased: true, ...parameters },
  );
}

/** A page of pieces, each in a box of its own. All words have one length, and all numbers, so none is part of another. */
export function pageOf(pieces) {
  let [count, ids] = [0, 0];
  const word = () => `q${(26 ** 3 + count++).toString(26).replace(/\d/g, (digit) => 'qrstuvwxyz'[digit])}`;
  const html = pieces.map(
    (each) => `<section style="display:flow-root;position:relative;margin:0 0 60px">${each}</section>`,
  );
  const fresh = { WORD: word, NUMBER: () => 10_000 + count++, ID: () => `id${ids++ >> 1}` };
  return STYLE + html.join('').replace(/WORD|NUMBER|(?<=")ID(?=")/g, (kind) => fresh[kind]());
}
