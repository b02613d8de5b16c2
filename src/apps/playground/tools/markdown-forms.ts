// Renders HTML forms in Markdown, with all that an agent needs in order to submit one.
import type Turndown from 'turndown';

export const FORM_FIELD_SELECTOR = 'input, select, textarea, button';
const MAX_OPTIONS = 30;

/** Makes the converter mark the start and end of each form, with its method and action. */
export function addFormRule(converter: Turndown): Turndown {
  return converter.addRule('form', {
    filter: 'form',
    replacement(content, node) {
      const [method, action] = ['method', 'action'].map((name) => Element.prototype.getAttribute.call(node, name));
      return `\n\n[form ${(method ?? 'get').toUpperCase()} ${action || '(this page)'}]\n${content.trim()}\n[end of form]\n\n`;
    },
  });
}

/**
 * Replaces each form field with text, since the converter skips elements that look empty. `keep` protects the text from
 * its white space rules.
 */
export function replaceFieldsWithText(content: Element, keep: (text: string) => string): void {
  for (const field of content.querySelectorAll<HTMLInputElement>(FORM_FIELD_SELECTOR))
    field.replaceWith(` ${keep(describeField(field))} `);
}

function describeField(field: HTMLInputElement): string {
  const { name, type, value, checked } = field;
  const quoted = JSON.stringify(type === 'password' ? '' : value);
  const pair = name ? `${name}=${quoted}` : value ? quoted : '';
  if (field instanceof HTMLSelectElement) return `[${describeSelect(field)}]`;
  if (type === 'checkbox' || type === 'radio') return `[${checked ? 'x' : ' '}${name && ` ${pair}`}]`;
  if (field instanceof HTMLButtonElement)
    return `[${[field.textContent?.trim(), name && pair].filter(Boolean).join(' ')}]`;
  return `[${[type === 'text' && pair ? '' : type, pair].filter(Boolean).join(' ')}]`;
}

function describeSelect({ name, options, selectedOptions }: HTMLSelectElement): string {
  const choices = [...options].map(({ value, text }) =>
    value === text ? JSON.stringify(value) : `${JSON.stringify(value)} ${text}`,
  );
  const rest = choices.length > MAX_OPTIONS ? `, and ${choices.length - MAX_OPTIONS} more` : '';
  const chosen = [...selectedOptions].map(({ value }) => JSON.stringify(value)).join(',');
  return `${name}=${chosen} of ${choices.slice(0, MAX_OPTIONS).join(', ')}${rest}`;
}
