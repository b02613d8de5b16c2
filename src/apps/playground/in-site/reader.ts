// The entry of the bundle that reads a site's document where no debugger can. It runs among the page's own scripts.
import { elementOf } from '../../../injected/dom/elements.js';
import { markdownOf } from '../../../injected/dom/markdown.js';
import { survey } from '../../../injected/dom/survey.js';

export const read = (): string => markdownOf(survey());
export { elementOf };
