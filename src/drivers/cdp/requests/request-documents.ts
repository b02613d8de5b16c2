// Says whose a request is, as the addresses that the site rules have to allow before an agent learns of it.
import { frameAddress } from '../../../core/frame.js';
import type { CdpSession } from '../connection.js';
import type { FrameManager } from '../frame-manager.js';

const HAS_SITE = /^(https?|file):/;

/**
 * The address of a frame's document, and those of the frames around it. `documentUrl` takes the place of the first,
 * since the frame may show an earlier or a later document than the request's.
 */
export function documentsOfFrame(
  frames: FrameManager,
  topFrameId: string,
  frameId: string,
  documentUrl?: string,
): string[] {
  const frame = frames.get(frameId);
  const own = documentUrl && HAS_SITE.test(documentUrl) ? documentUrl : frame ? frameAddress(frame.facts) : '';
  if (frameId === topFrameId) return [own];
  const around = documentsOfFrame(frames, topFrameId, frame?.parentId ?? topFrameId);
  // A frame without a site, such as one at a `data:` address, is the work of its parent.
  return HAS_SITE.test(own) ? [own, ...around] : around;
}

/** For an event that names no frame: the documents of all frames in the session's process, any of which may have sent it. */
export function documentsOfProcess(frames: FrameManager, topFrameId: string, session: CdpSession): string[] {
  const frameIds = frames.all().flatMap(({ target, frameId }) => (target.session === session ? frameId : []));
  return [...new Set([topFrameId, ...frameIds].flatMap((frameId) => documentsOfFrame(frames, topFrameId, frameId)))];
}
