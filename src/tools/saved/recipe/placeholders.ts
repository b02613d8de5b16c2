// `{{name}}` stands for an argument. `{{"{{"}}` stands for the two braces themselves.

const BRACES = '{{"{{"}}';
const PLACEHOLDER = /\{\{(?:"\{\{"|\s*([\p{L}\p{N}_.-]+(?: [\p{L}\p{N}_.-]+)*)\s*)\}\}/gu;

/** The names of the `{{placeholders}}` in a text of a saved tool. */
export function findPlaceholders(text = ''): string[] {
  return [...text.matchAll(PLACEHOLDER)].flatMap(([, name]) => name ?? []);
}

/** The placeholder's name, if the text is one `{{placeholder}}` and nothing else. */
export function solePlaceholder(text = ''): string | undefined {
  const [name, ...others] = findPlaceholders(text);
  return others.length || fillPlaceholders(text, () => '') ? undefined : name;
}

/**
 * Replaces each `{{placeholder}}` with its text. It makes one pass, so braces in an argument stay as they are.
 * `textOf` also gets the few characters before the placeholder.
 */
export function fillPlaceholders(text: string, textOf: (name: string, before: string) => string): string {
  return text.replace(PLACEHOLDER, (_, name: string | undefined, at: number) =>
    name === undefined ? '{{' : textOf(name, text.slice(Math.max(at - 4, 0), at)),
  );
}

/** Escapes `{{` in text from a page, so that a saved tool does not read it as a placeholder. */
export function escapePlaceholders(text: string): string {
  return text.replace(/\{\{(?!\{)/g, BRACES);
}
