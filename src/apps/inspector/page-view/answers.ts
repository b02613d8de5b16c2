// The Page view shows exactly the text that an agent gets, so it has to parse that text as an agent does.
import type { ConsoleEntry } from '../../../core/automation.js';
import type { ToolResult } from '../../../hub/content.js';

/** One message of the console, as the inspector shows it. */
export interface ConsoleLine {
  /** Absent from what pagewire itself says, such as that the console is empty. */
  level?: ConsoleEntry['level'];
  text: string;
}

/** The text parts of a tool's result: its own text first, and then pagewire's notes. */
export function resultTexts({ content }: ToolResult): string[] {
  return content.flatMap((part) => (part.type === 'text' ? part.text : []));
}

/**
 * The offset of a snapshot's next part, if it has one. Only the header above the page's own text is searched, so a page
 * can't forge it.
 */
export function parseNextOffset(reading: string): number | undefined {
  const [head = ''] = reading.split('\n\n', 1);
  const [, offset] = /\nA part, [^\n]* Go on with offset (\d+)[^\n]*$/.exec(head) ?? [];
  return offset ? Number(offset) : undefined;
}

/**
 * Splits the text of `webmcp_read_console` into messages. Continuation lines are indented, so an unindented line begins
 * the next message.
 */
export function parseConsoleLines(text: string): ConsoleLine[] {
  const [, ...entries] = text.split(/\n+(?! )/);
  return entries.map((entry) => {
    const [mark = '', level] = /^\[(error|warning|log)\] ?/.exec(entry) ?? [];
    return { level: level as ConsoleLine['level'], text: entry.slice(mark.length).replaceAll('\n  ', '\n') };
  });
}
