// Finds the elements that listen for clicks, which no script can see.
import type { DocumentSurvey } from '../../../../core/inspection.js';
import type { CdpSession } from '../../connection.js';
import type { InspectedWorld } from './inspected-world.js';

/** The elements of one document that count as clickable only because they have a click listener. */
export const MAX_CLICK_LISTENERS = 10_000;
/** How many shadow roots are searched for click listeners in a document that has frames. */
export const MAX_SHADOW_ROOTS = 300;

const CLICK_EVENTS = /^(click|(mouse|pointer)(down|up))$/;
/** An element with listeners for more kinds of events is a framework's root, to which the events of all its children are delegated. */
const MAX_EVENT_KINDS = 25;

/** Tells one document's script which of its elements have a click listener. */
export class ClickListenerFinder {
  readonly #world: InspectedWorld;
  /** The nodes that the script already knows of. */
  readonly #marked = new Set<number>();

  constructor(world: InspectedWorld) {
    this.#world = world;
  }

  /**
   * `pierce` searches all shadow roots in one command. It would bring frames' nodes too, and a handle to one of those
   * in this document's world crashes the renderer. So in a document with frames, each root is asked by itself.
   */
  async update(documentId: number, { hasFrames, hasShadowRoots }: DocumentSurvey): Promise<void> {
    const world = this.#world;
    const roots =
      hasFrames && hasShadowRoots
        ? (await world.getNodes('documentAndShadowRoots', MAX_SHADOW_ROOTS)).map(({ backendNodeId }) => backendNodeId)
        : [documentId];
    const pierce = hasShadowRoots && !hasFrames;
    const nodes = (await findNodesWithClickListeners(world.session, roots, pierce))
      .filter((node) => !this.#marked.has(node))
      .slice(0, MAX_CLICK_LISTENERS);
    // The page may have added a frame since the survey.
    if (!nodes.length || (pierce && (await world.call('survey')).hasFrames)) return;
    for (const node of nodes) this.#marked.add(node);
    await world.giveNodes('markClickListeners', nodes);
  }
}

async function findNodesWithClickListeners(session: CdpSession, roots: number[], pierce: boolean): Promise<number[]> {
  const ofRoots = roots.map(async (backendNodeId) => {
    // The browser lists the listeners of the world that the handle is in, so this resolves the root in the main world.
    const objectId = (await session.sendMayFail('DOM.resolveNode', { backendNodeId }))?.object.objectId ?? '';
    const reply = await session.sendMayFail('DOMDebugger.getEventListeners', { objectId, depth: -1, pierce });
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
