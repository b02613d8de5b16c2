import type { CdpSession } from '../connection.js';

const CLICK_EVENTS = /^(click|(mouse|pointer)(down|up))$/;
/** An element with listeners for more kinds of events is a framework's root, to which the events of all its children are delegated. */
const MAX_EVENT_KINDS = 25;

/**
 * The nodes below these roots that have a click listener, as `backendNodeId`s. Each root is asked by itself: `pierce`
 * would bring frames' nodes too, and a handle to one of those in this document's world crashes the renderer.
 */
export async function findNodesWithClickListeners(session: CdpSession, roots: number[]): Promise<number[]> {
  const ofRoots = roots.map(async (backendNodeId) => {
    // The browser lists the listeners of the world that the handle is in, so this resolves the root in the main world.
    const objectId = (await session.sendMayFail('DOM.resolveNode', { backendNodeId }))?.object.objectId ?? '';
    const reply = await session.sendMayFail('DOMDebugger.getEventListeners', { objectId, depth: -1 });
    void session.sendMayFail('Runtime.releaseObject', { objectId });
    return reply?.listeners ?? [];
  });
  const kinds = new Map<number, Set<string>>();
  for (const { backendNodeId: node, type } of (await Promise.all(ofRoots)).flat())
    if (node && !roots.includes(node)) kinds.set(node, (kinds.get(node) ?? new Set<string>()).add(type));
  return [...kinds]
    .filter(([, types]) => types.size <= MAX_EVENT_KINDS && [...types].some((type) => CLICK_EVENTS.test(type)))
    .map(([node]) => node);
}
