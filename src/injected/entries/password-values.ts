// Entry of the bundle that learns what a document's password fields hold, so that it can be masked in requests. It runs
// in pagewire's isolated world.
import { isPasswordField } from '../password-field.js';

/** A longer value is no password, and more fields than this are no form. */
const MAX_PASSWORD_LENGTH = 200;
const MAX_FIELDS = 20;

class PasswordValues {
  /** Those that have had input. They may be in a shadow root, or show their text by now. */
  #edited: HTMLInputElement[] = [];
  #given: string[] = [];
  #onNew: ((values: string[]) => void) | undefined;

  read(): string[] {
    const fields = [...this.#edited, ...document.querySelectorAll<HTMLInputElement>('input[type=password]')];
    const values = fields.map(({ value }) => value).filter((value) => value && value.length <= MAX_PASSWORD_LENGTH);
    return [...new Set(values)].slice(0, MAX_FIELDS);
  }

  /** Resolves to the values when a form may be about to be sent, since a document that is being left answers no command. */
  next(): Promise<string[]> {
    for (const type of ['input', 'change', 'keydown', 'click', 'formdata']) addEventListener(type, this, true);
    return new Promise((resolve) => {
      this.#onNew = resolve;
    });
  }

  handleEvent(event: Event): void {
    const [target] = event.composedPath() as HTMLInputElement[];
    if (
      event.type === 'input' &&
      target instanceof Element &&
      !this.#edited.includes(target) &&
      isPasswordField(target)
    )
      this.#edited = [target, ...this.#edited].slice(0, MAX_FIELDS);
    // Each key would give another part of the password.
    if (event.type === 'input' || (event.type === 'keydown' && (event as KeyboardEvent).key !== 'Enter')) return;
    const values = this.read();
    if (!this.#onNew || values.every((value) => this.#given.includes(value))) return;
    this.#given = values;
    this.#onNew(values);
    this.#onNew = undefined;
  }
}

/** The same object for as long as the document lives. */
export function open(): PasswordValues {
  const world = globalThis as Record<symbol, PasswordValues | undefined>;
  const key = Symbol.for('pagewire.passwordValues');
  world[key] ??= new PasswordValues();
  return world[key];
}
