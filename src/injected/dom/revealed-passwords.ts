import { markAsPasswordField } from '../password-field.js';
import { isRevealedPassword } from './controls.js';
import { documentAndShadowRoots } from './elements.js';

type Field = HTMLInputElement | HTMLTextAreaElement;

/** The fields that show a password at one moment. It notices when the page shows a password in any other field after that. */
export class RevealedPasswords {
  readonly fields: Field[];
  readonly #values: Set<string>;
  readonly #observer = new MutationObserver(() => this.hasFoundOther());
  #hasFoundOther = false;

  /** It watches the document until `stop`, or for `maxMs`. */
  constructor(maxMs: number) {
    const roots = documentAndShadowRoots();
    this.fields = findRevealedPasswords(roots);
    this.#values = new Set(this.fields.map(({ value }) => value));
    // A field may be there only while the page has the size of the picture.
    for (const root of roots)
      this.#observer.observe(root, { subtree: true, childList: true, attributeFilter: ['type'] });
    AbortSignal.timeout(maxMs).onabort = () => this.stop();
  }

  stop(): void {
    this.#observer.disconnect();
  }

  hasFoundOther(): boolean {
    const fields = fieldsIn(documentAndShadowRoots()).filter((field) => !this.fields.includes(field));
    // A field that is made anew while it is revealed has only its value to be known by.
    if (this.fields.some(({ isConnected }) => !isConnected))
      for (const field of fields) if (this.#values.has(field.value)) markAsPasswordField(field);
    this.#hasFoundOther ||= fields.some(isRevealedPassword);
    return this.#hasFoundOther;
  }
}

export function findRevealedPasswords(roots = documentAndShadowRoots()): Field[] {
  return fieldsIn(roots).filter(isRevealedPassword);
}

function fieldsIn(roots: ParentNode[]): Field[] {
  return roots.flatMap((root) => [...root.querySelectorAll<Field>('input, textarea')]);
}
