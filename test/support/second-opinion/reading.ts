// Takes a reading apart as its documentation describes it.
import { wordsIn } from './words.js';

const QUOTED = String.raw`"(?:[^"\\\n]|\\.)*"`;
const CONTROL = String.raw`(?<![\\!])\[e\d+ ([\w-]+)((?:${QUOTED}|[^\]"\n])*)\]`;
const PICTURE = String.raw`(?<!\\)!\[((?:${QUOTED}|\\.|[^\]\n])*)\]`;

/** All parts of a page's reading. `read` takes the input of `webmcp_read_page`, and gives the text of its answer. */
export async function readAllParts(read, offset = 0) {
  const [, head, part = ''] = /^(.*?)(?:\n\n(.*))?$/s.exec(await read(offset ? { offset } : {}));
  const [, next] = /Go on with offset (\d+)/.exec(head) ?? [];
  return next ? `${part}\n${await readAllParts(read, Number(next))}` : part;
}

/**
 * The controls of a reading, and its words. A word has its `line`, and its `place`: `text`, `picture`, or the part of its
 * `control`, such as `name`, `value` or `options`. Whatever matches one of `notes` is left out.
 */
export function parseReading(reading, notes) {
  const [words, controls] = [[], []];
  for (const line of reading.split('\n')) {
    const add = (text, place, control) =>
      words.push(...wordsIn(text).map((word) => ({ text: word, place, control, line })));
    const own = notes.reduce((text, note) => text.replace(note, ' '), line);
    const rest = own.replace(new RegExp(`${CONTROL}|${PICTURE}`, 'g'), (_, role, parts, picture) => {
      if (!role) {
        add(picture, 'picture');
        return ' ';
      }
      const states = parts.replace(new RegExp(QUOTED, 'g'), '').split(' ');
      const control = { role, states, words: [] };
      let place = 'name';
      for (const [, key, quoted] of parts.matchAll(new RegExp(`(?:(\\w+)(?:=|: ))?(${QUOTED})`, 'g'))) {
        place = key ?? place;
        // In a table's cell, a bar has a backslash before it.
        const text = quoted.slice(1, -1).replace(/\\(u[\da-f]{4}|.)/g, ' ');
        add(text, place, control);
        if (/name|text|placeholder/.test(place)) control.words.push(...wordsIn(text));
      }
      controls.push(control);
      return ' ';
    });
    add(rest, 'text');
  }
  return { words, controls };
}
