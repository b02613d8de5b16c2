import type { Untyped } from '../../../injected/registry/dialects.js';

/** Says whether a URL is on a site that the user has allowed in the extension. */
export type UrlFilter = (url: string) => boolean;
/** The untyped parameters or result of a CDP message. */
export type CdpParams = Record<string, Untyped>;

/** Tracks from CDP events which frames of a debugged tab are on allowed sites. An unknown frame is not allowed. */
export class AllowedFrames {
  readonly #allows: UrlFilter;
  readonly #frames = new Map<string, { parentId?: string; url: string; sessionId?: string }>();
  /** The frame id of each execution context, keyed by session id and context id. */
  readonly #contexts = new Map<string, string>();

  constructor(allows: UrlFilter) {
    this.#allows = allows;
  }

  record(sessionId: string | undefined, { id, parentId, url, unreachableUrl }: CdpParams): void {
    this.#frames.set(id, { parentId, url: unreachableUrl ?? url, sessionId });
  }

  onEvent(sessionId: string | undefined, method: string, params: CdpParams): void {
    const { frameId: id, parentFrameId: parentId, context } = params;
    if (method === 'Page.frameAttached' && !this.#frames.has(id)) this.record(sessionId, { id, parentId, url: '' });
    if (method === 'Page.frameDetached' && params.reason === 'remove') this.#frames.delete(id);
    if (method === 'Runtime.executionContextCreated')
      this.#contexts.set(`${sessionId} ${context.id}`, context.auxData?.frameId);
    if (method === 'Runtime.executionContextDestroyed')
      this.#contexts.delete(`${sessionId} ${params.executionContextId}`);
  }

  /** Whether a frame and all its ancestors are allowed. A frame without a URL of its own belongs to its parent. */
  isAllowed(frameId: string | undefined): boolean {
    const frame = this.#frames.get(frameId ?? '');
    if (!frame) return false;
    const { parentId, url } = frame;
    if (!parentId) return this.#allows(url);
    return (!url || url.startsWith('about:') || this.#allows(url)) && this.isAllowed(parentId);
  }

  isContextAllowed(sessionId: string | undefined, contextId: number): boolean {
    return this.isAllowed(this.#contexts.get(`${sessionId} ${contextId}`));
  }

  /** Whether a frame that is not allowed shares this session's process. */
  hasDisallowedFrame(sessionId: string | undefined): boolean {
    return [...this.#frames].some(([id, frame]) => frame.sessionId === sessionId && !this.isAllowed(id));
  }
}
