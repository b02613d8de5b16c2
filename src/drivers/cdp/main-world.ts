import type { Protocol } from 'devtools-protocol';
import type { CdpSession } from './connection.js';

/** Calls the function whose source is given in a frame's main world, where the page's own scripts run. */
export async function callInMainWorld(
  session: CdpSession,
  frameId: string,
  isSessionRoot: boolean,
  source: string,
): Promise<Protocol.Runtime.EvaluateResponse> {
  if (isSessionRoot) return session.send('Runtime.evaluate', { expression: `(${source})()` });
  const objectId = await resolveFrameDocument(session, frameId);
  return session.send('Runtime.callFunctionOn', { objectId, functionDeclaration: source });
}

/** The object id of a child frame's `document`. Without `Runtime.enable`, that is the only way into its main world. */
export async function resolveFrameDocument(session: CdpSession, frameId: string): Promise<string | undefined> {
  const { backendNodeId } = await session.send('DOM.getFrameOwner', { frameId });
  const { node } = await session.send('DOM.describeNode', { backendNodeId });
  const { object } = await session.send('DOM.resolveNode', { backendNodeId: node.contentDocument?.backendNodeId });
  return object.objectId;
}
