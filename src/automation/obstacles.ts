import type { Obstacle } from '../protocol/access.js';

type Words = (subject: string, detail: string | undefined, waited: string) => string;

/** `passes` is for what may end by itself, and is worth a short wait. */
const OBSTACLES: Record<Obstacle['obstacle'], { passes?: true; words: Words }> = {
  gone: {
    words: () => 'The element has left the page, which may have drawn it anew. Use a fresh reference, or its name.',
  },
  changed: {
    words: (subject) =>
      `The page has changed: the target's element now stands for another item, as ${subject}. Nothing was done to it. Use a reference from a new reading, or name the row, as in button "Remove" in "Sencha".`,
  },
  hidden: {
    passes: true,
    words: (subject, _, waited) =>
      `${subject} is still not visible ${waited}. Open, or hover over, what holds it first.`,
  },
  covered: {
    passes: true,
    words: (subject, cover) => `${subject} is covered by ${cover}. Close or answer that first.`,
  },
  moving: {
    passes: true,
    words: (subject, _, waited) => `${subject} is still moving ${waited}, so a click could miss it.`,
  },
  disabled: {
    passes: true,
    words: (subject) => `${subject} is disabled. The page may want something else done first.`,
  },
  'read-only': { passes: true, words: (subject) => `${subject} is read-only. A click on it may open a picker.` },
  unfocused: {
    passes: true,
    words: (subject) => `${subject} does not take the focus, or the page moves it on. Try a click.`,
  },
  'no-field': { words: (subject) => `${subject} takes no text. Use click, check, select or upload, or name a field.` },
  'no-toggle': { words: (subject) => `${subject} is no checkbox, radio button or switch. Use click.` },
  'no-option': {
    passes: true,
    words: (subject, options) => `${subject} has no such option. It offers: ${options || 'none'}.`,
  },
  'twin-options': {
    words: (subject, values) => `${subject} has several options of that name. Give one of their values: ${values}.`,
  },
  format: { words: (subject, example) => `${subject} does not take that value. Write it like this: ${example}.` },
  'waiting-form': { words: (_, name) => formAwaitsPerson(name) },
  'person-only': { words: () => "Only the person may use pagewire's inspector, or the browser's own error pages." },
};

export function formAwaitsPerson(name = ''): string {
  const tool = JSON.stringify(name.slice(0, 200));
  return `The form ${tool} awaits the person, and was not submitted. Ask them to submit it, or call the site's tool of that name.`;
}

export function isObstacle(value: unknown): value is Obstacle {
  return typeof value === 'object' && value !== null && 'obstacle' in value;
}

export function mayPass({ obstacle }: Obstacle): boolean {
  return Boolean(OBSTACLES[obstacle].passes);
}

export function wordsFor({ obstacle, detail }: Obstacle, subject: string, waitedMs: number): string {
  return OBSTACLES[obstacle].words(subject, detail, `after ${Math.round(waitedMs / 100) / 10} s`);
}
