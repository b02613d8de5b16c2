// A debugger reaches far beyond its tab's site: every cookie, other sites' frames, and wherever the person goes next.
// So only what page access needs gets through, and of other sites nothing but that a frame or a link is theirs.
import { webOriginOf } from '../../core/origin.js';
import { type Allows, KnownFrames, type Params } from './known-frames.js';

const words = (text: string): Set<string> => new Set(text.trim().split(/\s+/));

/** Enough to know where the frames of a process are, which a screenshot has to cover. */
const OUTLINE_COMMANDS = words(`Page.enable Page.getFrameTree Runtime.runIfWaitingForDebugger Target.setAutoAttach
  Target.detachFromTarget Target.getTargetInfo`);
const COMMANDS = words(`DOM.describeNode DOM.getFrameOwner DOM.resolveNode DOM.setFileInputFiles
  DOMDebugger.getEventListeners Emulation.setFocusEmulationEnabled Fetch.continueRequest Fetch.disable Fetch.enable
  Fetch.failRequest Input.cancelDragging Input.dispatchDragEvent Input.dispatchKeyEvent Input.dispatchMouseEvent
  Input.insertText Input.setInterceptDrags Log.enable Network.enable Page.captureScreenshot Page.createIsolatedWorld
  Page.getLayoutMetrics Page.getNavigationHistory Page.getPermissionsPolicyState Page.handleJavaScriptDialog
  Page.navigate Page.navigateToHistoryEntry Page.reload Page.setInterceptFileChooserDialog Page.startScreencast
  Page.stopLoading Page.stopScreencast Runtime.callFunctionOn Runtime.enable Runtime.evaluate Runtime.releaseObject
  Runtime.releaseObjectGroup Runtime.terminateExecution Accessibility.getFullAXTree`);

/** These name no address. */
const OUTLINE_EVENTS = words(`Inspector.targetCrashed Page.domContentEventFired Page.frameDetached
  Page.frameStoppedLoading Page.loadEventFired Target.detachedFromTarget`);
const EVENTS = words('Input.dragIntercepted Runtime.exceptionRevoked Runtime.executionContextsCleared');
const TRAFFIC_EVENTS = words(`Network.dataReceived Network.loadingFailed Network.loadingFinished
  Network.requestWillBeSent Network.responseReceived`);

/** Stands for an address that the person chose. */
const HIDDEN = 'about:hidden';

export class CdpFilter {
  readonly allows: Allows;
  /** The sessions of frames in other processes that show an allowed site. The tab's own has no id. */
  readonly #allowed = new Set<string | undefined>([undefined]);
  readonly #frames: KnownFrames;
  readonly #roots = new Map<string | undefined, string>();

  constructor(allows: Allows) {
    this.allows = allows;
    this.#frames = new KnownFrames(allows);
  }

  hasLeft(sessionId: string | undefined, method: string, { frame }: Params): boolean {
    return !sessionId && method === 'Page.frameNavigated' && !frame.parentId && !this.#shows(frame);
  }

  assertMaySend(sessionId: string | undefined, method: string, { url }: Params): void {
    if (OUTLINE_COMMANDS.has(method) || (method === 'Network.enable' && sessionId)) return;
    if (!COMMANDS.has(method)) throw new Error(`The extension does not pass on ${method}`);
    if (!this.#allowed.has(sessionId) || (url !== undefined && !this.allows(url)))
      throw new Error('The person has not allowed that site in the extension');
  }

  reply(sessionId: string | undefined, method: string, reply: Params): object {
    // It is sent only in order to wait for the events before it.
    if (method === 'Target.getTargetInfo') return { targetInfo: {} };
    if (method === 'Page.getFrameTree') return { frameTree: this.#tree(sessionId, reply.frameTree) };
    if (method !== 'Page.getNavigationHistory') return reply;
    const shown = (url: string): string => (url === 'about:blank' || this.allows(url) ? url : HIDDEN);
    const entries = reply.entries.map(({ id, url }: Params) => ({ id, url: shown(url), userTypedURL: '' }));
    return { currentIndex: reply.currentIndex, entries };
  }

  /** Nothing for an event that is withheld. */
  event(sessionId: string | undefined, method: string, params: Params): object | undefined {
    const { frameId, url, frame } = params;
    this.#frames.follow(sessionId, method, params);
    if (OUTLINE_EVENTS.has(method)) return params;
    switch (method) {
      case 'Target.attachedToTarget': {
        const { targetId, type, url: address } = params.targetInfo;
        this.#roots.set(params.sessionId, targetId);
        if (type === 'iframe' && this.allows(address)) this.#allowed.add(params.sessionId);
        return { sessionId: params.sessionId, targetInfo: { targetId, type } };
      }
      case 'Page.frameAttached':
        return { frameId };
      case 'Page.frameNavigated':
      case 'Page.documentOpened':
        if (frame.id === this.#roots.get(sessionId)) this.#allowed[this.#shows(frame) ? 'add' : 'delete'](sessionId);
        return { type: params.type, frame: this.#frame(sessionId, frame) };
      case 'Page.navigatedWithinDocument':
        return { frameId, url: this.#address(url) };
      case 'Page.frameStartedNavigating':
        return { frameId, navigationType: params.navigationType, url: this.allows(url) ? url : HIDDEN };
      // The tab's session has the dialogs of all frames.
      case 'Page.javascriptDialogOpening':
        return this.#frames.isAllowed(frameId) ? params : { frameId, type: params.type, message: '' };
      case 'Page.javascriptDialogClosed':
        return { result: params.result };
    }
    return this.#allowed.has(sessionId) ? this.#eventOfPage(sessionId, method, params) : undefined;
  }

  #eventOfPage(sessionId: string | undefined, method: string, params: Params): object | undefined {
    const { frameId, url, requestId, request, responseStatusCode, responseErrorReason } = params;
    const frames = this.#frames;
    const only = (isAllowed: boolean, shown: object = params): object | undefined => (isAllowed ? shown : undefined);
    if (TRAFFIC_EVENTS.has(method)) return { requestId, frameId, loaderId: params.loaderId, type: params.type };
    switch (method) {
      case 'Page.frameRequestedNavigation':
        return only(frames.isAllowed(frameId), { ...params, url: this.#address(url) });
      case 'Page.windowOpen':
        return { url: this.#address(url) };
      case 'Page.fileChooserOpened':
        return params;
      // The person may have typed its address.
      case 'Page.downloadWillBegin':
        return only(frames.isAllowed(frameId) && this.allows(url), { suggestedFilename: params.suggestedFilename });
      case 'Runtime.executionContextCreated':
        return only(frames.isContextAllowed(sessionId, params.context.id));
      case 'Runtime.consoleAPICalled':
      case 'Runtime.exceptionThrown':
        return only(frames.isContextAllowed(sessionId, (params.exceptionDetails ?? params).executionContextId));
      // It names no frame.
      case 'Log.entryAdded':
        return only(!frames.isMixed(sessionId) || this.allows(params.entry.url ?? ''));
      case 'Fetch.requestPaused': {
        const shown = { method: request.method, url: this.#address(request.url) };
        return { requestId, frameId, request: shown, responseStatusCode, responseErrorReason };
      }
    }
    return only(EVENTS.has(method));
  }

  #shows({ unreachableUrl, url }: Params): boolean {
    return this.allows(unreachableUrl ?? url);
  }

  /** Another site's address is cut to its origin. */
  #address(url: string): string {
    if (!url || this.allows(url)) return url;
    if (url.startsWith('about:')) return url.replace(/[?#].*/s, '');
    return webOriginOf(url) ? `${webOriginOf(url)}/` : `${url.split(':', 1)}:`;
  }

  #frame(sessionId: string | undefined, frame: Params): object {
    this.#frames.note(sessionId, frame);
    if (this.#shows(frame)) return frame;
    const { id, parentId, loaderId, securityOrigin, url } = frame;
    return { id, parentId, loaderId, securityOrigin, url: this.#address(url) };
  }

  #tree(sessionId: string | undefined, { frame, childFrames = [] }: Params): object {
    return {
      frame: this.#frame(sessionId, frame),
      childFrames: childFrames.map((child: Params) => this.#tree(sessionId, child)),
    };
  }
}
