// The text of a `<pre>`, with its white space as it is.
import { expandMark, resolveMarks, TOUCHES_PREVIOUS } from './marks.js';
import { isInline, type SnapshotNode } from './nodes.js';

/** Joins the nodes of a code block. `format` writes what is no text, such as a link. */
export function codeTextOf(nodes: readonly SnapshotNode[], format: (node: SnapshotNode) => string): string {
  const pieces: string[] = [];
  const write = (text: string): void => void (text && pieces.push(text));
  const endLine = (): void => write(pieces.at(-1)?.endsWith('\n') === false ? '\n' : '');
  const add = (node: SnapshotNode): void => {
    if (node.kind === 'words') write((node.shown ?? node.text).replace(TOUCHES_PREVIOUS, ''));
    else if (node.kind !== 'block') write(format(node));
    else if (node.mark) expandMark(node).forEach(add);
    else if (node.element.localName === 'br') write('\n');
    else {
      const hasOwnLine = !isInline(node) && node.shape !== 'cell';
      if (hasOwnLine) endLine();
      if (node.marker) write(`${node.marker} `);
      node.nodes.forEach(add);
      // An empty block is an empty line.
      if (hasOwnLine && !node.nodes.length) write('\n');
      else if (hasOwnLine) endLine();
      else if (node.shape === 'cell') write(' ');
    }
  };
  nodes.forEach(add);
  return resolveMarks(pieces.join('')).trimEnd();
}
