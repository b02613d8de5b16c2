import type { MarkedToken, Token, Tokens } from 'marked';
import { attempt } from '../../util/ignore.js';
import { h, SCROLLABLE } from './dom.js';
import { decodeHtmlEntities } from './entities.js';

/** Renders Markdown tokens as DOM nodes. It creates only elements that load nothing, and raw HTML stays text. */
export function markdownToNodes(tokens: Token[] = []): Node[] {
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
      return h(token.type, {}, ...markdownToNodes(token.tokens));
    case 'paragraph':
      return h('p', {}, ...markdownToNodes(token.tokens));
    case 'heading':
      return h(`h${token.depth}` as 'h1', {}, ...markdownToNodes(token.tokens));
    case 'code':
      return h('pre', SCROLLABLE, h('code', {}, token.text));
    case 'codespan':
      return h('code', {}, token.text);
    case 'list': {
      const items = token.items.map((item) => h('li', {}, ...markdownToNodes(item.tokens)));
      return token.ordered ? h('ol', { start: `${token.start}` }, ...items) : h('ul', {}, ...items);
    }
    case 'checkbox':
      return new Text(token.checked ? '☑ ' : '☐ ');
    case 'table':
      return h('table', SCROLLABLE, h('thead', {}, row(token.header)), h('tbody', {}, ...token.rows.map(row)));
    case 'link':
      return link(token.href, markdownToNodes(token.tokens));
    // Show only the alt text. Loading an image would request its URL, with whatever data a model was tricked into
    // adding.
    case 'image':
      return new Text(token.text && `[${decodeHtmlEntities(token.text)}]`);
    case 'html':
      if (token.block) return h('p', {}, decodeHtmlEntities(token.text));
      return /^<br ?\/?>$/i.test(token.text) ? h('br') : new Text(token.text);
    case 'text':
      return token.tokens ? markdownToNodes(token.tokens) : new Text(decodeHtmlEntities(token.text));
    default:
      return new Text(token.text);
  }
}

function row(cells: Tokens.TableCell[]): Node {
  const cell = ({ header, align, tokens }: Tokens.TableCell): Node =>
    h(header ? 'th' : 'td', { align: align ?? undefined }, ...markdownToNodes(tokens));
  return h('tr', {}, ...cells.map(cell));
}

function link(address: string, children: Node[]): Node | Node[] {
  const url = attempt(() => new URL(decodeHtmlEntities(address), location.href));
  if (!url || !/^(https?|mailto|tel):$/.test(url.protocol)) return children;
  const target = url.origin !== location.origin && url.host ? '_blank' : undefined;
  return h('a', { href: url.href, title: url.href, target, rel: 'noopener noreferrer' }, ...children);
}
