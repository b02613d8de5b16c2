import { Lexer, type Token, Tokenizer } from 'marked';
import { attempt } from '../../util/ignore.js';
import { h, patchChildren } from './dom.js';
import { markdownToNodes } from './markdown-nodes.js';

/** How long the chat may parse an answer as Markdown before it shows it as plain text. */
export const MAX_MARKDOWN_MS = 1000;

/**
 * How many trailing tokens are parsed again. More text can change the last block, or join it to the previous one across
 * a blank line.
 */
const OPEN_TOKENS = 3;

/**
 * Renders Markdown into an element while it streams. Only the last blocks are parsed again, at most once per animation
 * frame.
 */
export class StreamedMarkdown {
  readonly #root: Element;
  #text = '';
  /** How much of the text, and how many of the nodes, will not change any more. */
  #settledText = 0;
  #settledNodes = 0;
  #frame = 0;
  #hasParseFailed = false;

  constructor(root: Element) {
    this.#root = root;
  }

  append(more: string): void {
    this.#text += more.replaceAll('\r', '');
    this.#frame ||= requestAnimationFrame(() => this.#show());
  }

  /** Parses the whole text once more, because a reference link may be defined far from its use. */
  end(): void {
    cancelAnimationFrame(this.#frame);
    this.#settledText = this.#settledNodes = 0;
    this.#hasParseFailed = false;
    this.#show();
  }

  #show(): void {
    this.#frame = 0;
    const source = this.#text.slice(this.#settledText);
    // Text whose parsing overflows the stack or takes too long is shown as plain text.
    const parsed = !this.#hasParseFailed && attempt(() => read(source));
    this.#hasParseFailed = !parsed;
    const { settled, nodes, raw } = parsed || { settled: 0, nodes: [h('p', { class: 'plain' }, source)], raw: '' };
    patchChildren(this.#root, nodes, this.#settledNodes);
    if (!source.startsWith(raw)) return;
    this.#settledText += raw.length;
    this.#settledNodes += settled;
  }
}

function read(source: string): { settled: number; nodes: Node[]; raw: string } {
  const tokens: Token[] = Lexer.lex(source, { gfm: true, breaks: true, tokenizer: new TimedTokenizer() });
  const open = tokens.splice(-OPEN_TOKENS);
  const settled = markdownToNodes(tokens);
  return {
    settled: settled.length,
    nodes: [...settled, ...markdownToNodes(open)],
    raw: tokens.map(({ raw }) => raw).join(''),
  };
}

/**
 * Enforces the time limit, because thousands of unclosed delimiters take quadratic time. The lexer calls these two
 * methods before every token.
 */
class TimedTokenizer extends Tokenizer {
  readonly #deadline = performance.now() + MAX_MARKDOWN_MS;

  override space(source: string): ReturnType<Tokenizer['space']> {
    return this.#checkDeadline(super.space(source));
  }

  override escape(source: string): ReturnType<Tokenizer['escape']> {
    return this.#checkDeadline(super.escape(source));
  }

  #checkDeadline<Value>(value: Value): Value {
    if (performance.now() > this.#deadline) throw new RangeError('The text takes too long to parse.');
    return value;
  }
}
