// The roles and names by which a reading's target can mean a part of the page: a landmark, a table, a heading, a frame.
import { parseTarget } from '../../core/target.js';
import { roleOf } from './aria.js';
import { accessibleNameOf, type SnapshotControl } from './controls.js';
import { getAttribute, matchesSelector } from './dom-text.js';
import { isFrameElement } from './elements.js';
import { isInline, type SnapshotBlock, type SnapshotNode, summarizeNodes } from './snapshot/nodes.js';
import { regionNameOf } from './snapshot/regions.js';
import { normalizeName, normalizeWhitespace } from './text.js';

/** The roles that are offered when a target matches nothing. */
const OUTLINE_ROLE = /^(main|navigation|search|form|table|grid|treegrid|tabpanel|(alert)?dialog|iframe|heading)$/;
/** Tags that people write in the place of a role. */
const TAG_AS_ROLE = /^(nav|aside|section|fieldset|details|header|footer|frame)$/;
/** Where a page has no `main` landmark, an element with such an id stands for it. */
const MAIN_ID = /^(main|content|main[-_]?content)$/i;
const HAS_OWN_NAME = '[aria-label], [aria-labelledby], table, fieldset, iframe, frame';
const TITLE = 'legend, caption, figcaption, summary';
const MAX_TITLE_LENGTH = 300;

/** A part of the page, and how it fits a target. */
export interface PartMatch {
  /** The part in the form that lists of candidates take. */
  control: SnapshotControl;
  /** `role`: the target is its role alone. `region`: it is the name of a repeated region. `similar` is no match. */
  fit?: 'role' | 'region' | 'name' | 'similar';
}

/** Compares a block or a frame with a target. Returns nothing for one that neither fits nor is worth offering. */
export function matchPart(node: SnapshotNode, targetText: string): PartMatch | undefined {
  if (node.kind !== 'block' && node.kind !== 'frame') return undefined;
  const { element } = node;
  const block = node.kind === 'block' ? node : undefined;
  const [first] = block?.nodes ?? [];
  const widget = first?.kind === 'control' && first.element === element ? first : undefined;
  if (widget?.role === targetText) return { control: widget, fit: 'role' };
  if (widget && widget.role !== 'generic' && block?.nodes.length === 1) return undefined;

  const role = isFrameElement(element) ? 'iframe' : block?.shape === 'table' ? tableRoleOf(element) : roleOf(element);
  const regionName = block && !isInline(block) ? regionNameOf(block) : undefined;
  const region = regionName ? parseTarget(regionName) : undefined;
  const roles = [role, region?.role ?? region?.name, TAG_AS_ROLE.test(element.localName) && element.localName];
  if (MAIN_ID.test(getAttribute(element, 'id') ?? '')) roles.push('main');
  const target = parseTarget(targetText);
  const hasRole = roles.includes(target.role ?? targetText);
  const isNamed = matchesSelector(element, HAS_OWN_NAME) || /^(heading|figure|group)$/.test(role ?? '');
  const isInOutline = Boolean(region) || OUTLINE_ROLE.test(role ?? '') || (isNamed && role === 'region');
  if (!hasRole && !isNamed && !isInOutline) return undefined;

  const title = block ? titleOf(block) : normalizeWhitespace(getAttribute(element, 'name') ?? '');
  const name = (role !== 'heading' && accessibleNameOf(element)) || title;
  const shown = region ? { role: region.role ?? region.name, name: region.role ? region.name : '' } : { role, name };
  const control = { kind: 'control', element, role: shown.role ?? 'generic', name: shown.name, text: '' } as const;
  const wanted = normalizeName(target.name);
  const names = [name, ...(hasRole ? [title, shown.name, getAttribute(element, 'id') ?? ''] : [])].filter(Boolean);

  if (regionName === targetText) return { control, fit: 'region' };
  if (role === targetText) return { control, fit: 'role' };
  if (hasRole && !target.role) return { control, fit: 'name' };
  // Without a role, a container's first heading means that heading's section.
  const mayMatch = target.role ? hasRole : isNamed;
  if (mayMatch && (wanted ? names.some((each) => normalizeName(each) === wanted) : hasRole && !name))
    return { control, fit: 'name' };
  if (hasRole || (wanted && normalizeName(name).includes(wanted))) return { control, fit: 'similar' };
  return isInOutline && (name || role !== 'heading') ? { control } : undefined;
}

/** Whatever a reading shows as a table can be asked for as one. */
function tableRoleOf(element: Element): string {
  return /grid$/.exec(roleOf(element) ?? '')?.input ?? 'table';
}

/** A heading's text, or that of the heading, legend or caption with which a block begins. */
function titleOf(block: SnapshotBlock): string {
  if (block.shape === 'heading' || matchesSelector(block.element, TITLE))
    return summarizeNodes(block.nodes, MAX_TITLE_LENGTH, true).text;
  const first = block.nodes.find((node) => node.kind !== 'words' || /\S/.test(node.text));
  return first?.kind === 'block' ? titleOf(first) : '';
}
