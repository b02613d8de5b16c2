// A tab's debugger can reach far beyond its site: all cookies, other sites' frames, and wherever the user navigates
// next. So only the commands and events that automation needs get through. About other sites, they reveal only that a
// frame or a link belongs to one.
import type { Protocol } from 'devtools-protocol';
import type { CdpEvents, FilteredCdpEvents, FilteredFrame } from '../../../protocol/cdp-events.js';
import { webOriginOf } from '../../../util/origin.js';
import { splitWords } from '../../../util/text.js';
import { AllowedFrames, type CdpParams, type UrlFilter } from './allowed-frames.js';

/**
 * Allowed in every session. They reveal only a process's frame tree, which a screenshot needs in order to mask frames.
 */
const FRAME_TREE_COMMANDS =
  splitWords(`Page.enable Page.getFrameTree Runtime.runIfWaitingForDebugger Target.setAutoAttach
  Target.detachFromTarget Target.getTargetInfo`);
const ALLOWED_COMMANDS =
  splitWords(`DOM.describeNode DOM.getBoxModel DOM.getFrameOwner DOM.resolveNode DOM.setFileInputFiles
  DOMDebugger.getEventListeners Emulation.setFocusEmulationEnabled Fetch.continueRequest Fetch.disable Fetch.enable
  Fetch.failRequest Input.cancelDragging Input.dispatchDragEvent Input.dispatchKeyEvent Input.dispatchMouseEvent
  Input.insertText Input.setInterceptDrags Log.enable Network.enable Page.captureScreenshot Page.createIsolatedWorld
  Page.getLayoutMetrics Page.getNavigationHistory Page.getPermissionsPolicyState Page.handleJavaScriptDialog
  Page.navigate Page.navigateToHistoryEntry Page.reload Page.setInterceptFileChooserDialog Page.startScreencast
  Page.stopLoading Page.stopScreencast Runtime.addBinding Runtime.callFunctionOn Runtime.enable Runtime.evaluate
  Runtime.releaseObject Runtime.releaseObjectGroup Runtime.terminateExecution Accessibility.getFullAXTree
  Accessibility.getPartialAXTree DOM.getOuterHTML Runtime.queryObjects`);

/** A filter for each event that is forwarded. It returns undefined to withhold the event. */
type EventFilters = {
  [Event in keyof FilteredCdpEvents]: (
    params: CdpEvents[Event],
    sessionId: string | undefined,
  ) => FilteredCdpEvents[Event] | undefined;
};

/** The filter for an event that contains no URL, and so can be forwarded from every session. */
const unchanged = <Event>(params: Event): Event => params;

/** Replaces a URL that the user navigated to on a site that is not allowed. */
const HIDDEN_URL = 'about:hidden';

/**
 * Filters the CDP traffic between an agent and one tab's debugger, so that the agent reaches only the allowed sites.
 */
export class CdpFilter {
  readonly allows: UrlFilter;
  /** The sessions of out-of-process frames on allowed sites. The tab's own session has no id. */
  readonly #allowed = new Set<string | undefined>([undefined]);
  readonly #frames: AllowedFrames;
  readonly #roots = new Map<string | undefined, string>();

  constructor(allows: UrlFilter) {
    this.allows = allows;
    this.#frames = new AllowedFrames(allows);
  }

  hasLeftAllowedSites(sessionId: string | undefined, method: string, { frame }: CdpParams): boolean {
    return !sessionId && method === 'Page.frameNavigated' && !frame.parentId && !this.#isFrameUrlAllowed(frame);
  }

  assertMaySend(sessionId: string | undefined, method: string, { url }: CdpParams): void {
    if (FRAME_TREE_COMMANDS.includes(method) || (method === 'Network.enable' && sessionId)) return;
    if (!ALLOWED_COMMANDS.includes(method)) throw new Error(`The extension does not pass on ${method}`);
    if (!this.#allowed.has(sessionId) || (url !== undefined && !this.allows(url)))
      throw new Error('The person has not allowed that site in the extension');
  }

  filterReply(sessionId: string | undefined, method: string, reply: CdpParams): object {
    // pagewire sends this command only to wait for the events before it, so the reply can be empty.
    if (method === 'Target.getTargetInfo') return { targetInfo: {} };
    if (method === 'Page.getFrameTree') return { frameTree: this.#filterFrameTree(sessionId, reply.frameTree) };
    if (method !== 'Page.getNavigationHistory') return reply;
    const shown = (url: string): string => (url === 'about:blank' || this.allows(url) ? url : HIDDEN_URL);
    const entries = reply.entries.map(({ id, url }: CdpParams) => ({ id, url: shown(url), userTypedURL: '' }));
    return { currentIndex: reply.currentIndex, entries };
  }

  /** Returns the parameters to forward for an event, or undefined to withhold it. */
  filterEvent(sessionId: string | undefined, method: string, params: CdpParams): object | undefined {
    this.#frames.onEvent(sessionId, method, params);
    if (!Object.hasOwn(this.#filters, method)) return undefined;
    return this.#filters[method as keyof EventFilters](params as never, sessionId);
  }

  readonly #filters: EventFilters = {
    'Inspector.targetCrashed': unchanged,
    'Page.domContentEventFired': unchanged,
    'Page.frameDetached': unchanged,
    'Page.frameStoppedLoading': unchanged,
    'Page.loadEventFired': unchanged,
    'Target.detachedFromTarget': unchanged,
    'Target.attachedToTarget': ({ sessionId, targetInfo: { targetId, type, url } }) => {
      this.#roots.set(sessionId, targetId);
      if (type === 'iframe' && this.allows(url)) this.#allowed.add(sessionId);
      return { sessionId, targetInfo: { targetId, type } };
    },
    'Page.frameAttached': ({ frameId }) => ({ frameId }),
    'Page.frameNavigated': ({ type, frame }, sessionId) => ({ type, frame: this.#newDocument(sessionId, frame) }),
    'Page.documentOpened': ({ frame }, sessionId) => ({ frame: this.#newDocument(sessionId, frame) }),
    'Page.navigatedWithinDocument': ({ frameId, url }) => ({ frameId, url: this.#redactUrl(url) }),
    'Page.frameStartedNavigating': ({ frameId, navigationType, url }) => ({
      frameId,
      navigationType,
      url: this.allows(url) ? url : HIDDEN_URL,
    }),
    // The tab's session reports the dialogs of all frames, including those of other sites.
    'Page.javascriptDialogOpening': ({ frameId, type, message }) => ({
      frameId,
      type,
      message: this.#frames.isAllowed(frameId) ? message : '',
    }),
    'Page.javascriptDialogClosed': ({ result }) => ({ result }),

    'Input.dragIntercepted': this.#ifSessionAllowed(unchanged),
    'Page.fileChooserOpened': this.#ifSessionAllowed(unchanged),
    'Runtime.bindingCalled': this.#ifContextAllowed(({ executionContextId }) => executionContextId),
    'Runtime.exceptionRevoked': this.#ifSessionAllowed(unchanged),
    'Runtime.executionContextsCleared': this.#ifSessionAllowed(unchanged),
    'Page.frameRequestedNavigation': this.#ifSessionAllowed((params) =>
      this.#frames.isAllowed(params.frameId) ? { ...params, url: this.#redactUrl(params.url) } : undefined,
    ),
    'Page.windowOpen': this.#ifSessionAllowed(({ url }) => ({ url: this.#redactUrl(url) })),
    // The user may have typed the download's URL.
    'Page.downloadWillBegin': this.#ifSessionAllowed(({ frameId, url, suggestedFilename }) =>
      this.#frames.isAllowed(frameId) && this.allows(url) ? { suggestedFilename } : undefined,
    ),
    'Runtime.executionContextCreated': this.#ifContextAllowed(({ context }) => context.id),
    'Runtime.consoleAPICalled': this.#ifContextAllowed(({ executionContextId }) => executionContextId),
    'Runtime.exceptionThrown': this.#ifContextAllowed(({ exceptionDetails }) => exceptionDetails.executionContextId),
    // A log entry names no frame. If the process also hosts a site that is not allowed, the entry's URL decides.
    'Log.entryAdded': this.#ifSessionAllowed((params, sessionId) =>
      !this.#frames.hasDisallowedFrame(sessionId) || this.allows(params.entry.url ?? '') ? params : undefined,
    ),
    'Fetch.requestPaused': this.#ifSessionAllowed(
      ({ requestId, frameId, request: { method, url }, responseStatusCode, responseErrorReason }) => {
        const request = { method, url: this.#redactUrl(url) };
        return { requestId, frameId, request, responseStatusCode, responseErrorReason };
      },
    ),

    'Network.requestWillBeSent': this.#ifSessionAllowed(
      ({ requestId, frameId, loaderId, type, request: { method, url, isSameSite }, redirectResponse }) => {
        // The user may have typed a document's URL.
        if (!this.#frames.isAllowed(frameId) || (type === 'Document' && !this.allows(url))) return undefined;
        const request = { method, url: this.#redactUrl(url), isSameSite };
        const redirect = redirectResponse && { status: redirectResponse.status };
        return { requestId, frameId, loaderId, type, request, redirectResponse: redirect };
      },
    ),
    'Network.responseReceived': this.#ifSessionAllowed(({ requestId, frameId, loaderId, type, response }) =>
      this.#frames.isAllowed(frameId) && (type !== 'Document' || this.allows(response.url))
        ? { requestId, frameId, loaderId, type, response: { status: response.status } }
        : undefined,
    ),
    'Network.responseReceivedExtraInfo': this.#ifSessionAllowed(({ requestId }) => ({ requestId })),
    'Network.dataReceived': this.#ifSessionAllowed(({ requestId }) => ({ requestId })),
    'Network.loadingFinished': this.#ifSessionAllowed(({ requestId }) => ({ requestId })),
    'Network.loadingFailed': this.#ifSessionAllowed(({ requestId, type, errorText, canceled }) => ({
      requestId,
      type,
      errorText,
      canceled,
    })),
  };

  /** Withholds the events of a process that shows a site which is not allowed. */
  #ifSessionAllowed<Event, Filtered>(
    filter: (params: Event, sessionId: string | undefined) => Filtered,
  ): (params: Event, sessionId: string | undefined) => Filtered | undefined {
    return (params, sessionId) => (this.#allowed.has(sessionId) ? filter(params, sessionId) : undefined);
  }

  /** Passes an event on unchanged if it comes from the scripts of an allowed frame. */
  #ifContextAllowed<Event>(
    contextOf: (params: Event) => number | undefined,
  ): (params: Event, sessionId: string | undefined) => Event | undefined {
    return this.#ifSessionAllowed((params: Event, sessionId) =>
      this.#frames.isContextAllowed(sessionId, contextOf(params) ?? -1) ? params : undefined,
    );
  }

  /** A session is allowed for as long as the frame at its root shows an allowed site. */
  #newDocument(sessionId: string | undefined, frame: Protocol.Page.Frame): FilteredFrame {
    if (frame.id === this.#roots.get(sessionId))
      this.#allowed[this.#isFrameUrlAllowed(frame) ? 'add' : 'delete'](sessionId);
    return this.#filterFrame(sessionId, frame);
  }

  #isFrameUrlAllowed({ unreachableUrl, url }: CdpParams): boolean {
    return this.allows(unreachableUrl ?? url);
  }

  /** Cuts the URL of a site that is not allowed to its origin. */
  #redactUrl(url: string): string {
    if (!url || this.allows(url)) return url;
    if (url.startsWith('about:')) return url.replace(/[?#].*/s, '');
    return webOriginOf(url) ? `${webOriginOf(url)}/` : `${url.split(':', 1)}:`;
  }

  #filterFrame(sessionId: string | undefined, frame: Protocol.Page.Frame): FilteredFrame {
    this.#frames.record(sessionId, frame);
    if (this.#isFrameUrlAllowed(frame)) return frame;
    const { id, parentId, loaderId, securityOrigin, url } = frame;
    return { id, parentId, loaderId, securityOrigin, url: this.#redactUrl(url) };
  }

  #filterFrameTree(sessionId: string | undefined, { frame, childFrames = [] }: CdpParams): object {
    return {
      frame: this.#filterFrame(sessionId, frame),
      childFrames: childFrames.map((child: CdpParams) => this.#filterFrameTree(sessionId, child)),
    };
  }
}
