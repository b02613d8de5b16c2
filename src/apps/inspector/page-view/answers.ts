// The view shows the very text that an agent gets, so it finds its way in that text as an agent does.
import type { ConsoleEntry } from '../../../core/automation.js';
import type { ToolResult } from '../../../hub/content.js';

export interface ConsoleLine {
  /** Absent from what pagewire itself says, such as that the console is empty. */
  level?: ConsoleEntry['level'];
  text: string;
}

/** The tool's own text, and then its notes. */
export function resultTexts({ content }: ToolResult): string[] {
  return content.flatMap((part) => (part.type === 'text' ? part.text : []));
}

/** Where the next part begins. Only the lines above the page's own text count, so a page can't make one up. */
export function parseNextOffset(reading: string): number | undefined {
  const [head = ''] = reading.split('\n\n', 1);
  const [, offset] = /\nA part, [^\n]* Go on with offset (\d+)[^\n]*$/.exec(head) ?? [];
  return offset ? Number(offset) : undefined;
}

/** A message's further lines are indented, so one that begins at the margin is the next message. */
export function parseConsoleLines(text: string): ConsoleLine[] {
  const [, ...entries] = text.split(/\n+(?! )/);
  return entries.map((entry) => {
    const [mark = '', level] = /^\[(error|warning|log)\] ?/.exec(entry) ?? [];
    return { level: level as ConsoleLine['level'], text: entry.slice(mark.length).replaceAll('\n  ', '\n') };
  });
}
