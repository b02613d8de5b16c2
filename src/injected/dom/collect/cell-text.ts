// The text of a collected cell. It has no references, since most rows have left the page when the answer is given.
import type { DrawnCell } from '../../../core/collect-script.js';
import { isPasswordField } from '../../password-field.js';
import { ariaOf } from '../aria.js';
import { checkedStateOf, isValueRole, type SnapshotControl } from '../controls.js';
import { containsNode } from '../snapshot/blocks.js';
import { drawnText, shownTextOf } from '../snapshot/marks.js';
import { type SnapshotNode, summarizeNodes } from '../snapshot/nodes.js';
import { stripInvisible } from '../text.js';

/** What a reading adds to a page's text, and what stands for it in plain text. */
const NOTATION: [RegExp, string][] = [
  [/~~(.+?)~~/g, '$1 (struck out)'],
  [/\+\+(.+?)\+\+/g, '$1'],
  [/\^\{(.+?)\}/g, '^$1'],
  [/_\{(.+?)\}/g, '$1'],
  [/ \((?:red|yellow|green)\)/g, ''],
];

/** The cell that these nodes make, or nothing if they show no text. */
export function cellOf(nodes: readonly SnapshotNode[], column: number): DrawnCell | undefined {
  const text = shownTextOf(asWords(nodes));
  if (!text) return undefined;
  if (!NOTATION.some(([pattern]) => text.search(pattern) >= 0)) return { column, text };
  // A page may have the same signs in its own text, or in a field's value.
  const written = summarizeNodes(nodes, Infinity, true).text;
  const isOwn = (found: string): boolean =>
    written.includes(found) ||
    containsNode(nodes, (node) => node.kind === 'control' && !!fieldValueOf(node)?.includes(found));
  const plain = NOTATION.reduce(
    (result, [pattern, replacement]) =>
      result.replace(pattern, (found) => (isOwn(found) ? found : found.replace(pattern, replacement))),
    text,
  );
  return plain === text ? { column, text } : { column, text, plain };
}

/** The same nodes, with what controls and images show in their places. */
function asWords(nodes: readonly SnapshotNode[]): SnapshotNode[] {
  return nodes.map((node): SnapshotNode => {
    if (node.kind === 'block') return { ...node, nodes: asWords(node.nodes) };
    if (node.kind === 'control') return { ...drawnText(stripInvisible(textOf(node, nodes.length))), keepsLines: true };
    if (node.kind !== 'image') return node;
    const [, iconName = ''] = /"(.*)"/.exec(node.description ?? '') ?? [];
    return drawnText(` ${stripInvisible(node.text || iconName)} `);
  });
}

/** `siblings` counts the control too. A control with others beside it has its content in those. */
function textOf(control: SnapshotControl, siblings: number): string {
  const { element, role, name, text, shownName, shownText, isUnseen } = control;
  // What shows under the pointer would make a row differ between two views.
  if (isUnseen) return '';
  const checked = checkedStateOf(element);
  if (checked !== undefined) return ` ${text} ${checked === 'mixed' ? '(mixed)' : checked ? '(checked)' : ''} `;
  const shown =
    fieldValueOf(control) ?? shownText ?? (text ? (name === text && shownName) || text : siblings > 1 ? '' : name);
  return role === 'link' && text ? shown : ` ${shown} `;
}

function fieldValueOf(control: SnapshotControl): string | undefined {
  const { element, value, text } = control;
  if (isPasswordField(element)) return '';
  if (value !== undefined) return value;
  if (element instanceof HTMLSelectElement) return [...element.selectedOptions].map(({ label }) => label).join('\n');
  if (element.matches('textarea, input:not([type=button], [type=submit], [type=reset], [type=image])'))
    return (element as HTMLInputElement).value;
  return ariaOf(element, 'valuetext') ?? ariaOf(element, 'valuenow') ?? (isValueRole(control) ? text : undefined);
}
