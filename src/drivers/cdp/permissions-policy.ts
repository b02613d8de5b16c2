import type { FilteredFrame } from '../../protocol/cdp-events.js';
import { iframeAllowsTools } from '../../util/permissions-policy.js';
import type { CdpSession } from './connection.js';
import type { CdpFrame } from './frame.js';

/** Whether the `tools` permissions policy lets a frame offer tools. */
export async function mayOfferTools(
  session: CdpSession,
  { id: frameId, parentId }: FilteredFrame,
  origin: string,
  parent: CdpFrame | undefined,
): Promise<boolean> {
  const policy = await session.sendMayFail('Page.getPermissionsPolicyState', { frameId });
  const verdict = policy?.states.find(({ feature }) => feature === 'tools');
  if (verdict) return verdict.allowed;

  // A browser with WebMCP off does not know the feature, so its default is worked out from the frame's element.
  if (!parent) return !parentId;
  if (!(await parent.allowsTools)) return false;
  const { backendNodeId } = await parent.target.session.send('DOM.getFrameOwner', { frameId });
  const { attributes = [] } = (await parent.target.session.send('DOM.describeNode', { backendNodeId })).node;
  const element = new Map(
    attributes.flatMap((name, index) => (index % 2 ? [] : [[name, attributes[index + 1] ?? '']])),
  );
  return iframeAllowsTools(element, origin, parent.facts.origin);
}
