// Validates what a page says that a script has returned or thrown, and gives its elements references.
import type { DriverFrame } from '../../core/driver-frame.js';
import {
  type CompiledScript,
  MAX_SCRIPT_RESULT_ELEMENTS,
  MAX_SCRIPT_RESULT_LENGTH,
  SCRIPT_SOURCE_URL,
  type ScriptEnd,
} from '../../core/evaluation.js';
import { insertReferences } from '../../core/injected-script.js';
import { shortenStack } from '../../core/stack-trace.js';
import { escapeControlCharacters } from '../../util/control-characters.js';
import { ignore } from '../../util/ignore.js';
import { truncate } from '../../util/text.js';
import type { AutomationContext } from '../context.js';
import { withReferences } from '../references.js';

const MAX_STACK_LINE_LENGTH = 400;
const SCRIPT_LINE = new RegExp(`${SCRIPT_SOURCE_URL}:(\\d+):\\d+\\)?$`, 'm');

export async function readScriptReply(
  context: AutomationContext,
  frame: DriverFrame,
  { reply, nodeIds }: Awaited<ReturnType<CompiledScript['run']>>,
): Promise<ScriptEnd> {
  const { parts, isCut, stack } = Object(reply);
  if (!Array.isArray(parts)) return { kind: 'interrupted', reason: "The page's result can't be read" };
  const elements = await Promise.all(
    nodeIds.slice(0, MAX_SCRIPT_RESULT_ELEMENTS).map((nodeId) => describeNode(context, frame, nodeId)),
  );
  const whole = parts
    .slice(0, MAX_SCRIPT_RESULT_LENGTH)
    .map((part) => (typeof part === 'string' ? asPlainText(part) : (typeof part === 'number' && elements[part]) || ''))
    .join('');
  // The page has cut the text already, but for what descriptions and escapes add.
  const text = whole.slice(0, 2 * MAX_SCRIPT_RESULT_LENGTH).toWellFormed();
  const value = { text, isCut: Boolean(isCut) || text.length < whole.length };
  if (typeof stack !== 'string') return { kind: 'returned', ...value, elementCount: elements.length };
  const ofPage = stack.split('\n').filter((line) => /^ {4}at /.test(line) && !line.includes(SCRIPT_SOURCE_URL));
  const calls = shortenStack(ofPage.join('\n'))
    .split('\n')
    .map((line) => asPlainText(truncate(line, MAX_STACK_LINE_LENGTH)))
    .join('\n');
  const [mapped = calls] = (await context.driver.withOriginalPositions?.(frame, [calls])) ?? [];
  return { kind: 'threw', ...value, line: Number(SCRIPT_LINE.exec(stack)?.[1]) || undefined, stack: mapped };
}

/** Text of the page can neither begin a line of the answer nor pose as a reference. */
function asPlainText(text: string): string {
  return insertReferences(escapeControlCharacters(text).replaceAll('\n', '\\n'), () => 0);
}

/** An element as a reading shows it, before its tag. A script can also return one of another frame of its origin. */
async function describeNode(context: AutomationContext, own: DriverFrame, nodeId: number | undefined): Promise<string> {
  const { frames, nodes, events } = context.driver;
  const isNear = (frame: DriverFrame): boolean =>
    frame.facts.origin === own.facts.origin && events?.processOf(frame) === events?.processOf(own);
  for (const frame of new Set([own, ...frames().filter((each) => isNear(each) && context.canReach(each))])) {
    if (nodeId === undefined || !context.isCurrent(frame)) continue;
    const id = (await context.waitForAnswer(async () => nodes?.match(frame, nodeId)).catch(ignore()))?.first;
    const line = id !== undefined && (await context.call(frame, 'describeElement', id).catch(ignore()));
    if (line) return `${withReferences(frame, line)} `;
  }
  return '[not in the page] ';
}
