import Turndown from 'turndown';

/** Where the content is: in wp-admin, in a theme, anywhere. */
const CONTENT = ['#wpbody-content', 'main', '[role=main]', 'body'];
const NOT_CONTENT =
  'script, style, noscript, template, svg, [hidden], [aria-hidden=true], .hidden, .screen-reader-text, #wpadminbar, #screen-meta, #screen-meta-links, tfoot';

/** A page's title and content, without its markup, scripts and menus. `shorten` rewrites each address. */
export function readableMarkdown(html: string, shorten: (link: string) => string): string {
  // A parsed document runs no script and loads nothing.
  const page = new DOMParser().parseFromString(html, 'text/html');
  const content = CONTENT.map((selector) => page.querySelector<HTMLElement>(selector)).find(Boolean) ?? page.body;
  for (const element of content.querySelectorAll(NOT_CONTENT)) element.remove();
  for (const attribute of ['href', 'src']) {
    for (const element of content.querySelectorAll(`[${attribute}]`)) {
      const link = element.getAttribute(attribute) ?? '';
      element.setAttribute(attribute, link.startsWith('data:') ? '' : shorten(link));
    }
  }
  const markdown = converter().turndown(content);
  return [page.title && `Title: ${page.title}`, markdown].filter(Boolean).join('\n\n');
}

function converter(): Turndown {
  const cell = (content: string): string => ` ${content.trim().replace(/\s+/g, ' ').replaceAll('|', '\\|')} |`;
  const row = (content: string, node: Node): string => {
    const { rowIndex, cells } = node as HTMLTableRowElement;
    return `|${content}\n${rowIndex ? '' : `|${' --- |'.repeat(cells.length)}\n`}`;
  };
  return new Turndown({
    headingStyle: 'atx',
    codeBlockStyle: 'fenced',
    bulletListMarker: '-',
  })
    .addRule('cell', { filter: ['th', 'td'], replacement: cell })
    .addRule('row', { filter: 'tr', replacement: row })
    .addRule('rows', { filter: ['thead', 'tbody'], replacement: (content) => content })
    .addRule('field', {
      filter: (node) => node.matches('input:not([type=hidden], [type=password]), select'),
      replacement(_, node) {
        const { type, value, checked, selectedOptions } = node as HTMLInputElement & {
          selectedOptions?: HTMLOptionElement[];
        };
        if (type === 'checkbox' || type === 'radio') return checked ? '[x] ' : '[ ] ';
        return `[${selectedOptions?.[0]?.text ?? value}]`;
      },
    });
}
