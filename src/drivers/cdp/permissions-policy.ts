import { iframeAllowsTools } from '../../util/permissions-policy.js';
import type { CdpSession } from './connection.js';

export interface FramePosition {
  frameId: string;
  session: CdpSession;
  origin: string;
  parent?: { session: CdpSession; origin: string; allowed: Promise<boolean> };
}

/** Whether the `tools` permissions policy lets a frame offer tools. */
export async function mayOfferTools(
  { frameId, session, origin, parent }: FramePosition,
  isTop: boolean,
): Promise<boolean> {
  const policy = await session.sendMayFail('Page.getPermissionsPolicyState', { frameId });
  const verdict = policy?.states.find(({ feature }) => feature === 'tools');
  if (verdict) return verdict.allowed;

  // A browser with WebMCP off does not know the feature, so its default is worked out from the frame's element.
  if (!parent) return isTop;
  if (!(await parent.allowed)) return false;
  const { backendNodeId } = await parent.session.send('DOM.getFrameOwner', { frameId });
  const { attributes = [] } = (await parent.session.send('DOM.describeNode', { backendNodeId })).node;
  const element = new Map(
    attributes.flatMap((name, index) => (index % 2 ? [] : [[name, attributes[index + 1] ?? '']])),
  );
  return iframeAllowsTools(element, origin, parent.origin);
}
