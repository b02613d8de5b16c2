// Shortens a long run of controls that say nothing one by one: those with no name that look alike, as the cells of a heat
// map do, and those that nobody sees, as in a closed pop-up that waits off the page.
import { ELEMENT_MARK } from '../../../core/injected-script.js';
import { markClippedText } from '../../../core/snapshot.js';

/** From this many like controls in a row, only the first and the last are shown. */
export const MIN_LIKE_CONTROLS = 20;

const QUOTED = String.raw`"(?:[^"\\\p{Cc}]|\\.)*"`;
/** A control with no value and no clipped text: its role, its name, and the rest. */
const CONTROL = String.raw`\[${ELEMENT_MARK}\d+ ([\w-]+)( ${QUOTED})?((?: (?:guess|url)=${QUOTED})*(?: [a-z-]+)*)\]`;
/** What Markdown puts between them: white space, list bullets, and the bars and rule of a table. */
const SEPARATOR = /^[\s|-]*$/;

/** Clips each long run of like controls between its first and its last. A query, or a reading of that part, has them all. */
export function clipLikeControls(markdown: string): string {
  const runs: { kind: string; controls: { start: number; end: number }[] }[] = [];
  for (const { 0: text, 1: role, 2: name, 3: rest = '', index: start } of markdown.matchAll(
    new RegExp(CONTROL, 'gu'),
  )) {
    const isUnseen = rest.endsWith(' unseen');
    if (name && !isUnseen) continue;
    const kind = isUnseen ? 'unseen' : role + rest.replace(/\d+/g, '0');
    const run = runs.at(-1);
    const control = { start, end: start + text.length };
    if (run?.kind === kind && SEPARATOR.test(markdown.slice(run.controls.at(-1)?.end, start)))
      run.controls.push(control);
    else runs.push({ kind, controls: [control] });
  }
  let [result, done] = ['', 0];
  for (const { kind, controls } of runs) {
    const [from, to] = [controls[0]?.end ?? 0, controls.at(-1)?.start ?? 0];
    const between = controls.length >= MIN_LIKE_CONTROLS && markdown.slice(from, to);
    if (!between) continue;
    // Cells after the run would move under other headers.
    const lineEnd = markdown.indexOf('\n', to);
    const restOfLine = markdown.slice(controls.at(-1)?.end, lineEnd < 0 ? undefined : lineEnd);
    if (between.includes('|') && !SEPARATOR.test(restOfLine)) continue;
    result +=
      markdown.slice(done, from) +
      markClippedText(` … ${controls.length - 2} more ${kind === 'unseen' ? kind : 'like it'} … `, between);
    done = to;
  }
  return result + markdown.slice(done);
}
