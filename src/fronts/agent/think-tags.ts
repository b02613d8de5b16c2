const OPEN = '<think>';
const CLOSE = '</think>';

/**
 * Removes from a streamed answer the `<think>` block with which some local models begin it. A later tag is plain text.
 */
export class ThinkTagFilter {
  #state: 'start' | 'inside' | 'after' | 'answer' = 'start';
  /** What may yet turn out to be part of a tag. */
  #held = '';

  get isThinking(): boolean {
    return this.#state === 'inside';
  }

  /** Takes the next chunk of the stream, and returns the part of it that belongs to the answer. */
  read(more: string): string {
    let text = this.#held + more;
    this.#held = '';
    if (this.#state === 'start') {
      const start = text.trimStart();
      if (start.startsWith(OPEN)) this.#state = 'inside';
      else if (OPEN.startsWith(start)) return this.#hold(text);
      else this.#state = 'answer';
    }
    if (this.#state === 'inside') {
      const end = text.indexOf(CLOSE);
      if (end < 0) return this.#hold(text.slice(-CLOSE.length));
      text = text.slice(end + CLOSE.length);
      this.#state = 'after';
    }
    if (this.#state === 'after') text = text.trimStart();
    if (text) this.#state = 'answer';
    return text;
  }

  /** The rest of the answer, once the stream has ended. */
  end(): string {
    return this.#state === 'start' ? this.#held : '';
  }

  #hold(text: string): string {
    this.#held = text;
    return '';
  }
}

/** Removes reasoning that ends in `</think>` but has no opening tag, because the model's template wrote that one. */
export function stripUnopenedThinking(text: string): string {
  const end = text.indexOf(`\n${CLOSE}\n`);
  const before = text.slice(0, end);
  if (end < 0 || before.includes(OPEN) || before.includes('```')) return text;
  return text.slice(end + CLOSE.length + 1).trimStart();
}
