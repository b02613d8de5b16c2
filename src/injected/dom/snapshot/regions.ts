// Recognizes the headers, menus, sidebars and footers that a site repeats on its pages. An answer may shorten these, so
// a block that could be the page's main content is not one.
import { formatTarget } from '../../../core/target.js';
import { getAttribute, matchesSelector } from '../dom-text.js';
import { selfAndAncestors } from '../elements.js';
import { normalizeWhitespace } from '../text.js';
import type { SnapshotBlock, SnapshotNode } from './nodes.js';

type RegionKind = 'header' | 'menu' | 'sidebar' | 'footer';

/** By tag name or by role. */
const LANDMARK_KINDS = new Map<string, RegionKind>([
  ...['header', 'banner'].map((name) => [name, 'header'] as const),
  ...['nav', 'navigation', 'menubar'].map((name) => [name, 'menu'] as const),
  ...['aside', 'complementary'].map((name) => [name, 'sidebar'] as const),
  ...['footer', 'contentinfo'].map((name) => [name, 'footer'] as const),
]);
/** By the end of an id or of a class, as in `site-header` and `mainMenu`. */
const KIND_PATTERNS = Object.entries({
  header: /(header|masthead|top[-_]?bar)(\s|$)/i,
  footer: /footer(\s|$)/i,
  sidebar: /(side[-_]?bar|aside)(\s|$)/i,
  menu: /(menu|nav|navbar|navigation)(\s|$)/i,
}) as [RegionKind, RegExp][];
const ANY_KIND = /header|masthead|bar|footer|aside|menu|nav/i;
const MAIN_CONTENT = 'main, article, [role=main], [role=article]';
const LIKELY_CONTENT = '#content, #main, #main-content, #results, .content, .main, .main-content, .results';
const MIN_MENU_LINKS = 5;
/** A menu that is known only by its shape has short links, and little text between them. */
const MENU_CHARACTERS_PER_LINK = { inLinks: 30, between: 4 };
/** How far from the document's top or bottom a bar may be, in CSS pixels. */
const EDGE_DISTANCE = 250;
const MAX_LABEL_LENGTH = 40;

/**
 * What to call this block if it is a header, a menu, a sidebar or a footer, such as `footer` or `menu "Account"`. The
 * name is a target for a reading.
 */
export function regionNameOf(block: SnapshotBlock): string | undefined {
  const { element, nodes } = block;
  const landmark = LANDMARK_KINDS.get(getAttribute(element, 'role') ?? element.localName);
  const named = landmark ?? kindByIdOrClass(element);
  if (!named && (nodes.length < MIN_MENU_LINKS || !isListOfLinks(nodes))) return undefined;
  const kind = named ?? 'menu';

  const outside = landmark && kind !== 'menu' ? `${MAIN_CONTENT}, section` : MAIN_CONTENT;
  const selector = landmark || /^(sidebar|footer)$/.test(kind) ? outside : `${outside}, ${LIKELY_CONTENT}`;
  if (selfAndAncestors(element).some((each) => matchesSelector(each, selector))) return undefined;
  if (!landmark && !isAtEdge(block, !named)) return undefined;
  const leaves = leavesOf(nodes);
  if (!leaves) return undefined;

  const first = kind === 'menu' ? leaves.find((node) => node.kind === 'control' && node.name) : undefined;
  // An id with a number or a colon is usually generated, and differs from page to page.
  const id = /^[a-z_-]+$/i.exec(getAttribute(element, 'id') ?? '')?.[0];
  const label = getAttribute(element, 'aria-label') || id || (first?.kind === 'control' ? first.name : '');
  const name = normalizeWhitespace(label).slice(0, MAX_LABEL_LENGTH).toWellFormed().trim();
  return name && name.toLowerCase() !== kind ? formatTarget({ role: kind, name }) : kind;
}

function kindByIdOrClass(element: Element): RegionKind | undefined {
  const names = `${getAttribute(element, 'id') ?? ''} ${getAttribute(element, 'class') ?? ''}`;
  return ANY_KIND.test(names) ? KIND_PATTERNS.find(([, pattern]) => pattern.test(names))?.[0] : undefined;
}

/** Whether these nodes are nearly all short links. It stops at the first sign that they are not. */
function isListOfLinks(nodes: readonly SnapshotNode[]): boolean {
  const count = { links: 0, inLinks: 0, between: 0 };
  const fits = (node: SnapshotNode): boolean => {
    if (node.kind === 'block') return !/^(table|code)$/.test(node.shape) && node.nodes.every(fits);
    if (node.kind === 'words') count.between += node.text.trim().length;
    if (node.kind === 'control') {
      if (node.role !== 'link') return false;
      count.links++;
      count.inLinks += node.name.length;
    }
    return count.between <= MENU_CHARACTERS_PER_LINK.between * Math.max(count.links, MIN_MENU_LINKS);
  };
  return (
    nodes.every(fits) &&
    count.links >= MIN_MENU_LINKS &&
    count.inLinks <= MENU_CHARACTERS_PER_LINK.inLinks * count.links
  );
}

/** Whether a block is a narrow column at one side of the window, or a bar at the top or the bottom of the document. */
function isAtEdge({ element, nodes }: SnapshotBlock, needsRow: boolean): boolean {
  const { left, right, top, bottom, width, height } = element.getBoundingClientRect();
  if (width < innerWidth / 3 && (right < innerWidth * 0.4 || left > innerWidth * 0.6)) return true;
  const isAtTop = top + scrollY < EDGE_DISTANCE;
  const end = Math.min(document.documentElement.scrollHeight, document.body?.scrollHeight ?? Infinity);
  if (height > innerHeight / 2 || !(isAtTop || bottom + scrollY > end - EDGE_DISTANCE)) return false;
  if (!needsRow) return true;
  // Links below each other, across the page, are more likely a list of results than a menu.
  const [first, second] = (leavesOf(nodes) ?? []).flatMap((node) => (node.kind === 'control' ? node.element : []));
  return Boolean(first && second && second.getBoundingClientRect().top < first.getBoundingClientRect().bottom - 2);
}

/** The texts, controls and images under some nodes. Nothing if they hold main content, a frame or an alert. */
function leavesOf(nodes: readonly SnapshotNode[]): SnapshotNode[] | undefined {
  const leaves: SnapshotNode[] = [];
  const add = (node: SnapshotNode): boolean => {
    if (node.kind === 'frame') return false;
    if (node.kind !== 'block') return leaves.push(node) > 0;
    const before = leaves.length;
    if (!node.nodes.every(add)) return false;
    const hasContent = (): boolean =>
      leaves.slice(before).some((leaf) => leaf.kind !== 'words' || /\S/.test(leaf.text));
    return !(matchesSelector(node.element, 'main, [role=main], [role=alert]') && hasContent());
  };
  return nodes.every(add) ? leaves : undefined;
}
