import type { MarkedToken, Token, Tokens } from 'marked';
import { attempt } from '../../util/ignore.js';
import { h, SCROLLABLE } from './dom.js';
import { decoded } from './entities.js';

/** Markdown as DOM nodes. Only these elements can come out, none of them loads anything, and HTML stays text. */
export function nodesOf(tokens: Token[] = []): Node[] {
  return tokens.flatMap((token) => nodeOf(token as MarkedToken));
}

function nodeOf(token: MarkedToken): Node | Node[] {
  switch (token.type) {
    case 'space':
    case 'def':
      return [];
    case 'hr':
    case 'br':
      return h(token.type);
    case 'strong':
    case 'em':
    case 'del':
    case 'blockquote':
      return h(token.type, {}, ...nodesOf(token.tokens));
    case 'paragraph':
      return h('p', {}, ...nodesOf(token.tokens));
    case 'heading':
      return h(`h${token.depth}` as 'h1', {}, ...nodesOf(token.tokens));
    case 'code':
      return h('pre', SCROLLABLE, h('code', {}, token.text));
    case 'codespan':
      return h('code', {}, token.text);
    case 'list': {
      const items = token.items.map((item) => h('li', {}, ...nodesOf(item.tokens)));
      return token.ordered ? h('ol', { start: `${token.start}` }, ...items) : h('ul', {}, ...items);
    }
    case 'checkbox':
      return new Text(token.checked ? '☑ ' : '☐ ');
    case 'table':
      return h('table', SCROLLABLE, h('thead', {}, row(token.header)), h('tbody', {}, ...token.rows.map(row)));
    case 'link':
      return link(token.href, nodesOf(token.tokens));
    // Merely showing an image would send its URL, and whatever a model was tricked into putting there.
    case 'image':
      return new Text(token.text && `[${decoded(token.text)}]`);
    case 'html':
      if (token.block) return h('p', {}, decoded(token.text));
      return /^<br ?\/?>$/i.test(token.text) ? h('br') : new Text(token.text);
    case 'text':
      return token.tokens ? nodesOf(token.tokens) : new Text(decoded(token.text));
    default:
      return new Text(token.text);
  }
}

function row(cells: Tokens.TableCell[]): Node {
  const cell = ({ header, align, tokens }: Tokens.TableCell): Node =>
    h(header ? 'th' : 'td', { align: align ?? undefined }, ...nodesOf(tokens));
  return h('tr', {}, ...cells.map(cell));
}

function link(address: string, children: Node[]): Node | Node[] {
  const url = attempt(() => new URL(decoded(address), location.href));
  if (!url || !/^(https?|mailto|tel):$/.test(url.protocol)) return children;
  const target = url.origin !== location.origin && url.host ? '_blank' : undefined;
  return h('a', { href: url.href, title: url.href, target, rel: 'noopener noreferrer' }, ...children);
}
