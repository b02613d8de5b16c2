// The entry of the bundle that reads a site's document where no debugger can. It runs among the page's own scripts.
import { elementById } from '../../../injected/dom/elements.js';
import { snapshotToMarkdown } from '../../../injected/dom/markdown.js';
import { takeSnapshot } from '../../../injected/dom/snapshot.js';

export const read = (): string => snapshotToMarkdown(takeSnapshot());
export { elementById as elementOf };
