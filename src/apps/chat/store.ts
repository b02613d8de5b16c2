import { EARLY_ENDINGS, type Message, TOOL_CALL_STATES } from '../../fronts/agent/conversation.js';
import { IMAGE_OMITTED_NOTES, withoutImages } from '../../fronts/agent/images.js';
import type { Untyped } from '../../injected/registry/dialects.js';
import { attempt } from '../../util/ignore.js';

const VERSION = 1;
/** How many characters of each tool result are kept when the whole conversation does not fit in storage. */
const SHORT_RESULT = 2000;

/**
 * The chat's state in sessionStorage, which carries a conversation across page loads. Its field names are a stored
 * format.
 */
export interface SavedChat {
  messages: Message[];
  /** Whether the launcher's panel is open. */
  open?: boolean;
  /** The text that the user has typed but not sent. */
  draft?: string;
  /** Which part had the focus when the page unloaded. */
  focus?: 'input' | 'log';
  /** A page currently owns the conversation, and will store it again when it unloads. */
  inUse?: boolean;
  /** The last question has no answer yet. */
  unfinished?: boolean;
  /**
   * Makes the next page resume the answer. It is written only at unload, so that a duplicated tab does not resume too.
   * `form` is the id of a call whose result is to be read from the next page.
   */
  resume?: { at: number; turns: number; form?: string };
}

function readStored(key: string): Untyped {
  return attempt(() => JSON.parse(sessionStorage.getItem(key) ?? ''));
}

/**
 * Loads a stored conversation. Returns undefined if storage is disabled, or holds data that this release can't read.
 */
export function loadChat(key: string): SavedChat | undefined {
  const saved = readStored(key);
  return saved?.version === VERSION && attempt(() => saved.messages.every(isMessage)) ? saved : undefined;
}

function isMessage({ role, text, calls, ending }: Untyped): boolean {
  const isCall = ({ id, name, arguments: input, state, result, title = '', tool = '', frame = '' }: Untyped): boolean =>
    [id, name, input, title, tool, frame, result ? result.text : ''].every((each) => typeof each === 'string') &&
    TOOL_CALL_STATES.includes(state);
  if (ending !== undefined && !EARLY_ENDINGS.includes(ending)) return false;
  return typeof text === 'string' && (role === 'user' || (role === 'assistant' && calls.every(isCall)));
}

/**
 * Stores a conversation. If storage is full, results are shortened, and then the oldest exchanges are dropped. Data of
 * another format version is never overwritten.
 */
export function saveChat(key: string, saved: SavedChat): void {
  if ((readStored(key)?.version ?? VERSION) !== VERSION) return;
  const write = (messages: Message[], replacer = dropImages): unknown =>
    attempt(() => {
      sessionStorage.setItem(key, JSON.stringify({ version: VERSION, ...saved, messages }, replacer));
      return true;
    });
  const { messages } = saved;
  if (write(messages) || messages.some(({ role }, index) => role === 'user' && write(messages.slice(index), shorten)))
    return;
  // Nothing fits. Remove the older copy, which would show a call that has run as not run.
  attempt(() => sessionStorage.removeItem(key));
}

/** A JSON replacer that drops images. A few would fill the storage, which the site needs too. */
function dropImages(key: string, value: Untyped): Untyped {
  return key === 'result' && value?.images ? withoutImages(value, IMAGE_OMITTED_NOTES.noRoom) : value;
}

function shorten(key: string, whole: Untyped): Untyped {
  const value = dropImages(key, whole);
  if (key !== 'result' || !(value?.text?.length > SHORT_RESULT)) return value;
  return {
    ...value,
    text: `${value.text.slice(0, SHORT_RESULT).replace(/\p{Surrogate}$/u, '')}\n[The rest was not kept.]`,
  };
}
