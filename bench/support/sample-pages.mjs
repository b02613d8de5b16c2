// Pages with the markup of ordinary sites: skip links, closed menus, icon buttons, text for screen readers, actions
// that show on hover. Their words are generated, and the same in every run.

const WORDS =
  `the of a and to in is that for with as on by from are at leaves water garden harvest spring flavour growers
  valley mountain roasted market season careful small early between usually temperature picked dried river trade family
  method cup kettle morning colour sweet bitter region climate history quality price village through because`.split(
    /\s+/,
  );

/** Gives the next `count` words of a sequence that depends only on `seed`. */
function wordsFrom(seed) {
  let state = seed;
  const next = () => {
    state = (state * 48271) % 2147483647;
    return WORDS[state % WORDS.length];
  };
  return (count) => Array.from({ length: count }, next).join(' ');
}

const times = (count, make) => Array.from({ length: count }, (_, index) => make(index + 1)).join('\n');
const capital = (text) => text[0].toUpperCase() + text.slice(1);
const link = (text, folder = '') => `<a href="${folder}/${text.toLowerCase().replaceAll(' ', '-')}">${text}</a>`;
const list = (items) => `<ul>${items.map((item) => `<li>${item}</li>`).join('')}</ul>`;
const links = (names, folder) => list(names.split(', ').map((name) => link(name, folder)));
const options = (names) => names.replace(/([^,]+)(, )?/g, '<option>$1</option>');
const ICON = '<svg aria-hidden="true" width="16" height="16"><path d="M2 2h12v12H2z"/></svg>';
const iconButton = (name) => `<button type="button" aria-label="${name}">${ICON}</button>`;
const pager = () =>
  `<nav class="bar" aria-label="Pages">${list([
    ...[1, 2, 3, 4, 5].map((page) => `<a href="?page=${page}"${page === 1 ? ' aria-current="page"' : ''}>${page}</a>`),
    '<a href="?page=2">Next<span class="sr"> page</span></a>',
  ])}</nav>`;

export const PICTURE = {
  path: '/picture.svg',
  type: 'image/svg+xml',
  body: '<svg xmlns="http://www.w3.org/2000/svg" width="200" height="120"><rect width="200" height="120"/></svg>',
};

const STYLE = `<style>
  body { font: 16px/1.5 sans-serif; margin: 0 2rem }
  .sr { position: absolute; width: 1px; height: 1px; overflow: hidden; clip-path: inset(50%) }
  header, .bar > ul, .columns { display: flex; gap: 1rem; list-style: none }
  header li { position: relative } header li ul { display: none; position: absolute }
  .cards { display: grid; grid-template-columns: repeat(4, 1fr); gap: 1rem; list-style: none }
  .card { position: relative; overflow: hidden; border: 1px solid #ccc }
  .card .quick { position: absolute; top: 0; opacity: 0 } .card:hover .quick { opacity: 1 }
  .actions { position: relative; left: -9999em } tr:hover .actions { position: static }
  .notice { position: fixed; right: 0; bottom: 0; width: 20rem; background: white }
  .field label { display: block }
</style>`;

function layout(title, main) {
  const menu = (name) => `<button aria-expanded="false">${name}</button>${links('New, Popular, All', `/${name}`)}`;
  const column = (heading, names) => `<div><h2>${heading}</h2>${links(names)}</div>`;
  return `<html lang="en"><title>${title}</title>${STYLE}
    <a class="sr" href="#main">Skip to content</a>
    <header>
      <a href="/"><img src="${PICTURE.path}" alt="Leaf and Kettle" height="32"></a>
      <nav class="bar" aria-label="Main">${list([menu('Teas'), menu('Teaware'), link('Journal'), link('Gifts')])}</nav>
      <form role="search"><input type="search" aria-label="Search the site">${iconButton('Search')}</form>
      ${link('Account')} <a href="/basket">${ICON} Basket <span>2</span></a>
    </header>
    <main id="main"><h1>${title}</h1>${main}</main>
    <footer>
      <div class="columns">
        ${column('Help', 'Delivery, Returns, Track an order, Contact, Questions')}
        ${column('Company', 'About, Growers, Jobs, Press, Wholesale')}
        ${column('Legal', 'Terms, Privacy, Cookies, Accessibility')}
      </div>
      <p>© Leaf and Kettle. Prices include tax.</p>
    </footer>
    <div class="notice">We count visits with cookies. <button>Accept</button> <button>Refuse</button></div>
    <script>for (const button of document.querySelectorAll('button')) button.addEventListener('click', () => {});</script>`;
}

/** Mostly prose, which no format can shorten. */
function article() {
  const words = wordsFrom(1);
  const headings = Array.from({ length: 8 }, () => capital(words(4)));
  const sentence = () => `${capital(words(18))}.`;
  const paragraph = (number) => {
    const marked = [`<em>${words(2)}</em>`, link(words(2), '/journal'), words(2)][number % 3];
    return `<p>${sentence()} ${capital(words(8))} ${marked} ${words(8)}. ${sentence()} ${sentence()}</p>`;
  };
  const figure = () =>
    `<figure><img src="${PICTURE.path}" alt="${capital(words(6))}"><figcaption>${sentence()}</figcaption></figure>`;
  const section = (heading, index) =>
    `<h2 id="part-${index}">${heading}</h2>${times(4, paragraph)}${index % 3 ? '' : figure()}`;
  const comment = (number) => `<li><b>Reader ${number}</b> <time>${number} March</time><p>${sentence()}</p>
    <button>Reply</button> ${iconButton('Like')}</li>`;
  return layout(
    'A year in a tea garden',
    `<article>
      <p>By ${link('Ada Marsh', '/authors')}, <time>1 March</time> ${iconButton('Share')} ${iconButton('Save')}</p>
      <nav aria-label="Contents">${list(headings.map((heading, index) => `<a href="#part-${index}">${heading}</a>`))}</nav>
      ${headings.map(section).join('')}
    </article>
    <aside><h2>Read next</h2><ul>${times(5, () => `<li>${link(capital(words(5)), '/journal')}</li>`)}</ul></aside>
    <section><h2>Comments</h2><ol>${times(6, comment)}</ol></section>`,
  );
}

function shop() {
  const words = wordsFrom(2);
  const filter = (legend) => `<fieldset><legend>${legend}</legend>
    ${times(6, (number) => `<label><input type="checkbox"> ${capital(words(1))} <span>(${number * 7})</span></label>`)}
  </fieldset>`;
  const card = (number) => {
    const name = `${capital(words(2))} tea no ${number}`;
    return `<li class="card">
      <a href="/teas/${number}"><img src="${PICTURE.path}" alt="A tin of ${name}"></a>
      <button class="quick">Quick view</button>
      <h3>${link(name, '/teas')}</h3>
      <div><span role="img" aria-label="${3 + (number % 3)} of 5 stars">★★★★☆</span> <span>${number * 3} reviews</span></div>
      <p>${capital(words(12))}.</p>
      <div>${number % 5 ? '' : `<del>£${number + 9}.00</del>`} <strong>£${number + 4}.50</strong> for 100 g</div>
      <button>Add to basket<span class="sr">: ${name}</span></button> ${iconButton('Add to wish list')}
    </li>`;
  };
  return layout(
    'Loose teas',
    `<div class="columns">
      <form>${['Kind', 'Origin', 'Taste'].map(filter).join('')}<button>Apply filters</button></form>
      <div>
        <label>Sort by <select>${options('Most popular, Newest, Lowest price, Highest price')}</select></label>
        <ul class="cards">${times(48, card)}</ul>${pager()}
      </div>
    </div>`,
  );
}

/** Mostly controls, and long enough to come in parts. */
function admin() {
  const words = wordsFrom(3);
  const row = (number) => {
    const order = 1000 + number;
    return `<tr>
      <td><label class="sr" for="order-${order}">Select order ${order}</label><input id="order-${order}" type="checkbox"></td>
      <td><a href="/orders/${order}">#${order}</a>
        <div class="actions"><a href="/orders/${order}/edit" aria-label="Edit order ${order}">Edit</a> |
          <button aria-label="Refund order ${order}">Refund</button></div></td>
      <td><a href="/customers/${number}">${capital(words(1))} ${capital(words(1))}</a></td>
      <td><time>2026-03-${10 + (number % 20)}</time></td>
      <td><span>${['Paid', 'Sent', 'On hold'][number % 3]}</span></td>
      <td>£${number * 3}.20</td>
      <td><form><input name="parcel" aria-label="Parcel number"> <button>Save</button></form></td>
      <td>${iconButton('More actions')}</td>
    </tr>`;
  };
  const heads = ['Order', 'Customer', 'Date', 'Status', 'Total'].map(
    (name) => `<th><a href="?sort=${name}">${name}</a></th>`,
  );
  return layout(
    'Orders',
    `<nav class="bar" aria-label="Admin">${links('Dashboard, Orders, Products, Customers, Reports, Settings', '/admin')}</nav>
    <form>
      <select aria-label="Bulk action">${options('Bulk actions, Mark as sent, Export, Delete')}</select>
      <input type="submit" value="Apply">
      <label>Status <select>${options('Any, Paid, Sent, On hold')}</select></label>
      <label>Customer <input name="customer"></label> <button>Filter</button>
    </form>
    <table>
      <thead><tr><th><input type="checkbox" aria-label="Select all"></th>${heads.join('')}<th>Parcel</th><th>More</th></tr></thead>
      <tbody>${times(100, row)}</tbody>
    </table>${pager()}`,
  );
}

export const PAGES = { article: article(), shop: shop(), admin: admin() };

export const contactPage = (action) =>
  layout(
    'Write to us',
    `<form method="post" action="${action}">
      <div class="field"><label for="name">Your name</label><input id="name" name="name" required></div>
      <div class="field"><label for="email">Email</label><input id="email" name="email" type="email" required></div>
      <div class="field"><label for="topic">Topic</label>
        <select id="topic" name="topic">${options('An order, A return, Trade prices')}</select></div>
      <div class="field"><label><input name="copy" type="checkbox"> Send me a copy</label></div>
      <div class="field"><label for="message">Message</label><textarea id="message" name="message"></textarea></div>
      <button>Send</button>
    </form>`,
  );

export const THANKS_PAGE = layout('Thank you', '<p>We answer within a day.</p>');

/** Items of ten elements each, of which one is a link, one a button and one a labelled input. */
export function pageOfElements(count) {
  const words = wordsFrom(4);
  const item = (number) => `<section>
    <h2><a href="/items/${number}">Item ${number}</a></h2>
    <p>${capital(words(6))} <em>${words(1)}</em> <span>£${number % 90}.50</span></p>
    <div><label for="count-${number}">Quantity</label> <input id="count-${number}"> <button>Add item ${number}</button></div>
  </section>`;
  return `<title>Items</title>${times(count / 10, item)}`;
}
