import type { CdpSession } from '../connection.js';

const CLICK_EVENTS = /^(click|(mouse|pointer)(down|up))$/;
/** What listens for more kinds of events is a framework's root, which listens for all that is in it. */
const MAX_EVENT_KINDS = 25;

/**
 * The nodes below these roots on which the page listens for clicks. Each root is asked by itself: `pierce` would bring
 * frames' nodes too, and a handle to one of those in this document's world crashes the renderer.
 */
export async function findNodesWithClickListeners(session: CdpSession, roots: number[]): Promise<number[]> {
  const ofRoots = roots.map(async (backendNodeId) => {
    // The listeners that count are those of the world that the handle is in.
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
