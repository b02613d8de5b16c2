// Targets as a script names them.
import { StepFailure, TargetNotFoundYet } from '../../core/automation.js';
import type { SelectorMatches } from '../../core/injected-script.js';
import { CdpError } from '../../drivers/cdp/connection.js';
import type { CdpFrame } from '../../drivers/cdp/frame.js';
import { IsolatedWorld } from '../../drivers/cdp/page-driver/isolated-world.js';
import { truncate } from '../../util/text.js';
import type { AutomationContext } from '../context.js';
import type { CustomLocator } from './locator.js';

/** A CSS selector for the top document, or the browser's number for a node. */
export type Selector = string | number;

/** It is no CSS, or it matches several elements. Waiting won't help. */
export class BadSelectorFailure extends StepFailure {}

const ROOT_OF = 'function () { return (this.ownerDocument ?? this).documentElement; }';
let lastGroup = 0;

export function describeSelector(selector: Selector): string {
  return typeof selector === 'string'
    ? `selector ${JSON.stringify(truncate(selector, 200))}`
    : `backend node ${selector}`;
}

/** Rejects with a `CdpError` if the document goes meanwhile. */
export async function matchSelector(
  context: AutomationContext,
  selector: Selector,
): Promise<SelectorMatches & { world?: IsolatedWorld }> {
  const frame = typeof selector === 'string' ? context.mainFrame() : await frameOf(context, selector);
  if (!frame) return { count: 0, visibleCount: 0 };
  const world = await IsolatedWorld.of(frame);
  const found = await (typeof selector === 'string'
    ? world.call('matchSelector', selector)
    : world.withNode(selector, (node) => world.call('matchSelector', node)));
  if (context.tab.frames.get(frame.frameId) !== frame) throw new CdpError('Inspected target navigated or closed');
  if (!found) throw new BadSelectorFailure(`${describeSelector(selector)} is not valid CSS.`);
  return { ...found, world };
}

/** For the one visible match, or for the first one, whether it shows or not. */
export function selectorLocator(
  context: AutomationContext,
  selector: Selector,
  which: 'visible' | 'first',
  waitMs: number,
): CustomLocator {
  return {
    waitMs,
    async find() {
      const { world, count, first, visibleCount, firstVisible } = await context.waitForAnswer(() =>
        matchSelector(context, selector),
      );
      if (which === 'visible' && visibleCount > 1)
        throw new BadSelectorFailure(
          `${describeSelector(selector)} matches ${visibleCount} visible elements. Make it narrower.`,
        );
      const id = which === 'visible' ? firstVisible : first;
      if (!world || id === undefined)
        throw new TargetNotFoundYet(count ? 'It is not visible.' : 'No element matches it.');
      return { world, id };
    },
  };
}

/** A node may be one of a frame in the tab's process, and can only be had in that frame's world. */
async function frameOf(context: AutomationContext, backendNodeId: number): Promise<CdpFrame | undefined> {
  const { session, frames } = context.tab;
  const objectGroup = `pagewire-node-${++lastGroup}`;
  const node = (await session.sendMayFail('DOM.resolveNode', { backendNodeId, objectGroup }))?.object.objectId;
  const root =
    node && (await session.sendMayFail('Runtime.callFunctionOn', { objectId: node, functionDeclaration: ROOT_OF }));
  const described = root && (await session.sendMayFail('DOM.describeNode', { objectId: root.result.objectId }));
  void session.sendMayFail('Runtime.releaseObjectGroup', { objectGroup });
  const frame = described ? frames.get(described.node.frameId ?? '') : undefined;
  return context.canReach(frame) ? frame : undefined;
}
