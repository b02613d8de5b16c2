// `{{name}}` stands for an argument. `{{"{{"}}` stands for the two braces themselves.

const BRACES = '{{"{{"}}';
const PLACEHOLDER = /\{\{(?:"\{\{"|\s*([\p{L}\p{N}_.-]+(?: [\p{L}\p{N}_.-]+)*)\s*)\}\}/gu;

export function findPlaceholders(text = ''): string[] {
  return [...text.matchAll(PLACEHOLDER)].flatMap(([, name]) => name ?? []);
}

/** The argument that makes up the whole text, if one does. */
export function solePlaceholder(text = ''): string | undefined {
  const [name, ...others] = findPlaceholders(text);
  return others.length || fillPlaceholders(text, () => '') ? undefined : name;
}

/** In one pass, so that braces in an argument stay as they are. */
export function fillPlaceholders(text: string, textOf: (name: string) => string): string {
  return text.replace(PLACEHOLDER, (_, name?: string) => (name === undefined ? '{{' : textOf(name)));
}

/** For a page's words, in which nothing stands for an argument. */
export function escapePlaceholders(text: string): string {
  return text.replace(/\{\{(?!\{)/g, BRACES);
}
