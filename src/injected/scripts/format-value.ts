// Writes any value as text. Plain data comes out as JSON, and all else with the name of its class.
// The console's formatter does not serve here: it has no limit on depth, and can't leave a place for an element.
import { MAX_SCRIPT_RESULT_ELEMENTS, MAX_SCRIPT_RESULT_LENGTH, type ScriptReply } from '../../core/evaluation.js';
import { errorMessage } from '../../util/error-message.js';
import { attempt } from '../../util/ignore.js';
import type { Untyped } from '../registry/dialects.js';

/** How deeply nested the values of a script's result may be. */
export const MAX_SCRIPT_RESULT_DEPTH = 10;

const MAX_NAME_LENGTH = 80;
/** About as long as the description that takes an element's place. */
const ELEMENT_LENGTH = 60;

/** Reads a property of a node, of which a form's field may have the name. It gives nothing for any other value. */
function nodeProperty(prototype: object, name: string, node: unknown): Untyped {
  return attempt(() => Reflect.get(prototype, name, node));
}

/** The browser's name for the kind of an object, which is the same for those of other frames. */
function kindOf(value: object): string {
  return Object.prototype.toString.call(value).slice(8, -1);
}

export function isError(value: unknown): value is Error {
  return value instanceof Error || /^(Error|DOMException)$/.test(kindOf(Object(value)));
}

/** The text of one value, up to the limits. */
export class FormattedValue implements ScriptReply {
  readonly parts: (string | number)[] = [];
  readonly elements: unknown[] = [];
  #room = MAX_SCRIPT_RESULT_LENGTH;
  /** The objects around the value that is being written. */
  readonly #path: unknown[] = [];

  constructor(value: unknown) {
    this.#writeRead(() => value);
  }

  get isCut(): boolean {
    return this.#room < 0;
  }

  #add(text: string): void {
    if (this.#room > 0) this.parts.push(text.slice(0, this.#room));
    this.#room -= text.length;
  }

  /** Getters and proxies may throw. */
  #writeRead(read: () => unknown): void {
    const depth = this.#path.length;
    try {
      this.#write(read());
    } catch (error) {
      this.#add(`[unreadable: ${JSON.stringify(errorMessage(error))}]`);
    }
    this.#path.length = depth;
  }

  #write(value: Untyped): void {
    const nodeType = typeof value === 'object' && nodeProperty(Node.prototype, 'nodeType', value);
    if (typeof value === 'string') this.#add(JSON.stringify(value.slice(0, MAX_SCRIPT_RESULT_LENGTH)));
    else if (typeof value === 'bigint') this.#add(`${value}n`);
    else if (typeof value === 'function') this.#add(`[function ${value.name || 'without a name'}]`);
    else if (typeof value !== 'object' || !value) this.#add(Object.is(value, -0) ? '-0' : String(value));
    else if (nodeType === Node.ELEMENT_NODE) this.#writeElement(value);
    else if (nodeType) this.#add(`[${kindOf(value)}${value.nodeValue ? ` ${JSON.stringify(value.nodeValue)}` : ''}]`);
    else if (this.#path.includes(value)) this.#add('[circular]');
    else if (this.#path.push(value) > MAX_SCRIPT_RESULT_DEPTH) this.#add('[nested too deeply]');
    else this.#writeObject(value);
  }

  #writeElement(element: unknown): void {
    const [tag, id, classes] = ['localName', 'id', 'classList'].map((name) =>
      nodeProperty(Element.prototype, name, element),
    );
    const { elements } = this;
    if (!elements.includes(element) && elements.length < MAX_SCRIPT_RESULT_ELEMENTS) elements.push(element);
    if (elements.includes(element) && this.#room > ELEMENT_LENGTH) {
      this.parts.push(elements.indexOf(element));
      this.#room -= ELEMENT_LENGTH;
    }
    const selector = [tag + (id && `#${id}`), ...classes].join('.');
    this.#add(`<${selector.length > MAX_NAME_LENGTH ? `${selector.slice(0, MAX_NAME_LENGTH)}…` : selector}>`);
  }

  #writeObject(value: Untyped): void {
    const kind = kindOf(value);
    const name = kind === 'Object' ? (Object.getPrototypeOf(value)?.constructor?.name ?? kind) : kind;
    if (value === value.window) this.#add('[Window]');
    else if (kind === 'Promise') this.#add('[Promise, which has to be awaited]');
    else if (kind === 'RegExp') this.#add(String(value));
    else if (isError(value)) this.#writeError(value);
    else {
      if (name !== 'Object' && name !== 'Array') this.#add(`${name} `);
      if (typeof value.toJSON === 'function') this.#writeRead(() => value.toJSON());
      else if (kind === 'Map') this.#writeList('{}', value, (entry: unknown[]) => this.#writeMapEntry(entry));
      else if (kind.startsWith('CSSStyle') && value.getPropertyValue)
        this.#writeProperties(value, (key) => value.getPropertyValue(key));
      else if (value[Symbol.iterator]) this.#writeList('[]', value, (item) => this.#writeRead(() => item));
      else this.#writeProperties(keysOf(value), (key) => value[key]);
    }
  }

  #writeError(error: Untyped): void {
    this.#add(`${error.name}: ${JSON.stringify(String(error.message))}`);
    const keys = Object.getOwnPropertyNames(error).filter((key) => !/^(name|message|stack)$/.test(key));
    if (!keys.length) return;
    this.#add(' ');
    this.#writeProperties(keys, (key) => error[key]);
  }

  #writeMapEntry([key, value]: unknown[]): void {
    this.#writeRead(() => key);
    this.#add(' => ');
    this.#writeRead(() => value);
  }

  #writeProperties(keys: Iterable<string>, read: (key: string) => unknown): void {
    this.#writeList('{}', keys, (key) => {
      this.#add(`${JSON.stringify(key)}: `);
      this.#writeRead(() => read(key));
    });
  }

  #writeList<Item>(brackets: '[]' | '{}', items: Iterable<Item>, writeItem: (item: Item) => void): void {
    let count = 0;
    this.#add(brackets.charAt(0));
    for (const item of items) {
      if (this.isCut) return;
      if (count++) this.#add(', ');
      writeItem(item);
    }
    this.#add(brackets.charAt(1));
  }
}

/** The browser's own objects, such as a response, have their data in getters of their prototypes. */
function* keysOf(value: Untyped): Generator<string> {
  for (const key in value) if (Object.hasOwn(value, key) || attempt(() => typeof value[key]) !== 'function') yield key;
}
