import { EARLY_ENDINGS, type Message, TOOL_CALL_STATES } from '../../fronts/agent/conversation.js';
import { IMAGE_OMITTED_NOTES, withoutImages } from '../../fronts/agent/images.js';
import type { Untyped } from '../../injected/registry/dialects.js';
import { attempt } from '../../util/ignore.js';

const VERSION = 1;
/** What is kept of each result when the whole conversation does not fit. */
const SHORT_RESULT = 2000;

export interface SavedChat {
  messages: Message[];
  /** Whether the launcher's panel is open. */
  open?: boolean;
  /** What the person has typed but not sent. */
  draft?: string;
  /** What had the focus as the page went. */
  focus?: 'input' | 'log';
  /** A page has the conversation, and will store it again as it goes. */
  inUse?: boolean;
  /** The last question has no answer yet. */
  unfinished?: boolean;
  /** Written only as the page goes, so that a tab which copies the storage does not go on as well. */
  /** `form` is the id of a call whose answer is to be read from the next page. */
  resume?: { at: number; turns: number; form?: string };
}

function readStored(key: string): Untyped {
  return attempt(() => JSON.parse(sessionStorage.getItem(key) ?? ''));
}

/** Gives nothing where storage is off, or holds what this release can't read. */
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

/** When storage is full, results are shortened, and then the oldest questions go. Another version's data is left alone. */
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
  // An older copy would say of a call that it has not run.
  attempt(() => sessionStorage.removeItem(key));
}

/** A few would fill the storage, which is the site's too. */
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
