import Turndown from 'turndown';
import { addFormRule, FORM_FIELD_SELECTOR, replaceFieldsWithText } from './markdown-forms.js';
import { MAX_REPORTED_PHP_ERRORS } from './php-error-summary.js';

/** Selectors of the main content, in the order in which they are tried: wp-admin's, a theme's, any page's. */
const CONTENT = ['#wpbody-content', 'main', '[role=main]', 'body'];
const NOT_CONTENT =
  'script, style, link, meta, noscript, template, svg, #wpadminbar, #screen-meta, #screen-meta-links, tfoot, .screen-reader-text';
const HIDDEN = '[hidden], [aria-hidden=true], .hidden';
/** An error message as PHP prints it, anywhere in the page. */
const PRINTED_ERROR =
  /^(?:[A-Z][a-z]+ error|Warning|Notice|Deprecated): .{1,2000}? in \/.{1,1000}?(?: on line |:)\d+$/gm;
/** A numbered placeholder for text that the converter must not change. No page can contain a NUL. */
const PLACEHOLDER = /\0(\d+)\0/g;

/** Converts a page's title and main content to Markdown, without its scripts and menus. `shorten` rewrites each URL. */
export function htmlToMarkdown(html: string, shorten: (link: string) => string): string {
  const errors = [...new Set(html.match(PRINTED_ERROR))].slice(0, MAX_REPORTED_PHP_ERRORS);
  // A parsed document runs no script and loads nothing.
  const page = new DOMParser().parseFromString(html.replace(PRINTED_ERROR, ''), 'text/html');
  const content = CONTENT.map((selector) => page.querySelector<HTMLElement>(selector)).find(Boolean) ?? page.body;
  // A theme may have a form in its header or its footer.
  for (const form of [...page.forms])
    if (!content.contains(form) && !form.contains(content) && !form.closest(NOT_CONTENT)) content.append(form);
  for (const element of content.querySelectorAll(NOT_CONTENT)) element.remove();
  // Hidden elements go, but their hidden inputs stay, since a form needs its nonce.
  for (const element of content.querySelectorAll(HIDDEN))
    if (!element.matches(FORM_FIELD_SELECTOR))
      element.replaceWith(...element.querySelectorAll('form input[type=hidden]'));
  for (const attribute of ['href', 'src', 'action']) {
    for (const element of content.querySelectorAll(`[${attribute}]`)) {
      const link = element.getAttribute(attribute) ?? '';
      element.setAttribute(attribute, link.startsWith('data:') ? '' : shorten(link));
    }
  }
  const kept: string[] = [];
  replaceFieldsWithText(content, (text) => `\0${kept.push(text) - 1}\0`);
  const markdown = converter()
    .turndown(content)
    .replace(PLACEHOLDER, (_, index) => kept[index] ?? '');
  return [errors.join('\n'), page.title && `Title: ${page.title}`, markdown].filter(Boolean).join('\n\n');
}

function converter(): Turndown {
  const cell = (content: string): string => ` ${content.trim().replace(/\s+/g, ' ').replaceAll('|', '\\|')} |`;
  const row = (content: string, node: Node): string => {
    const { rowIndex, cells } = node as HTMLTableRowElement;
    return `|${content}\n${rowIndex ? '' : `|${' --- |'.repeat(cells.length)}\n`}`;
  };
  return addFormRule(new Turndown({ headingStyle: 'atx', codeBlockStyle: 'fenced', bulletListMarker: '-' }))
    .addRule('cell', { filter: ['th', 'td'], replacement: cell })
    .addRule('row', { filter: 'tr', replacement: row })
    .addRule('rows', { filter: ['thead', 'tbody'], replacement: (content) => content });
}
