// A tab's debugger can reach far beyond its site: all cookies, other sites' frames, and wherever the user navigates
// next. So only the commands and events that automation needs get through. About other sites, they reveal only that a
// frame or a link belongs to one.
import type { Protocol } from 'devtools-protocol';
import type { FilteredFrame } from '../../../protocol/cdp-events.js';
import { splitWords } from '../../../util/text.js';
import { AllowedFrames, type CdpParams, type UrlFilter } from './allowed-frames.js';
import { type EventFilters, redactUrl, type SendCommand } from './cdp-filter-parts.js';
import { PausedRequests } from './paused-requests.js';
import { BODY_COMMANDS, RequestFilter } from './request-filter.js';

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
  Input.dispatchTouchEvent
  Input.insertText Input.setInterceptDrags Log.enable Network.enable Page.captureScreenshot Page.createIsolatedWorld
  Page.getLayoutMetrics Page.getNavigationHistory Page.getPermissionsPolicyState Page.handleJavaScriptDialog
  Page.navigate Page.navigateToHistoryEntry Page.reload Page.setInterceptFileChooserDialog Page.startScreencast
  Page.stopLoading Page.stopScreencast Runtime.addBinding Runtime.callFunctionOn Runtime.enable Runtime.evaluate
  Runtime.releaseObject Runtime.releaseObjectGroup Runtime.terminateExecution Accessibility.getFullAXTree
  Accessibility.getPartialAXTree DOM.getOuterHTML Runtime.queryObjects Debugger.disable Debugger.enable
  Emulation.clearDeviceMetricsOverride Emulation.clearGeolocationOverride Emulation.setDeviceMetricsOverride
  Emulation.setEmulatedMedia Emulation.setGeolocationOverride Emulation.setLocaleOverride Emulation.setTimezoneOverride
  Emulation.setTouchEmulationEnabled Emulation.setUserAgentOverride Network.emulateNetworkConditions
  Network.getResponseBody Network.streamResourceContent`);
/** Allowed only while the popup's switch for debugging is on. */
const DEBUG_COMMANDS = splitWords(`Audits.enable Fetch.fulfillRequest Network.getRequestPostData
  Network.setBypassServiceWorker Network.setCacheDisabled`);
/** Of the allowed commands, a worker gets those that concern its requests. */
const WORKER_COMMAND = /^(Network\.|Emulation\.setUserAgentOverride$)/;

/** The filter for an event that contains no URL, and so can be forwarded from every session. */
const unchanged = <Event>(params: Event): Event => params;

/** Replaces a URL that the user navigated to on a site that is not allowed. */
const HIDDEN_URL = 'about:hidden';

/** What the user has chosen. A debugger is detached when that changes, so it holds for a filter's life. */
export interface FilterRules {
  allows: UrlFilter;
  mayDebug: boolean;
}

/**
 * Filters the CDP traffic between an agent and one tab's debugger, so that the agent reaches only the allowed sites.
 */
export class CdpFilter {
  readonly allows: UrlFilter;
  /** The sessions of out-of-process frames on allowed sites. The tab's own session has no id. */
  readonly #allowed = new Set<string | undefined>([undefined]);
  /** The sessions of dedicated workers that allowed sites have started. */
  readonly #allowedWorkers = new Set<string | undefined>();
  readonly #frames: AllowedFrames;
  readonly #roots = new Map<string | undefined, string>();
  readonly #mayDebug: boolean;
  readonly #requests: RequestFilter;
  readonly #paused: PausedRequests;

  constructor({ allows, mayDebug }: FilterRules, send: SendCommand) {
    this.allows = allows;
    this.#mayDebug = mayDebug;
    this.#frames = new AllowedFrames(allows);
    const options = { allows, mayDebug, frames: this.#frames, send };
    this.#requests = new RequestFilter({ ...options, isAllowedWorker: (id) => this.#allowedWorkers.has(id) });
    this.#paused = new PausedRequests(options);
  }

  hasLeftAllowedSites(sessionId: string | undefined, method: string, { frame }: CdpParams): boolean {
    return !sessionId && method === 'Page.frameNavigated' && !frame.parentId && !this.#isFrameUrlAllowed(frame);
  }

  assertMaySend(sessionId: string | undefined, method: string, params: CdpParams): void {
    if (FRAME_TREE_COMMANDS.includes(method) || (method === 'Network.enable' && sessionId)) return;
    if (!ALLOWED_COMMANDS.includes(method) && !(this.#mayDebug && DEBUG_COMMANDS.includes(method)))
      throw new Error(`The extension does not pass on ${method}`);
    const isForWorker = this.#allowedWorkers.has(sessionId) && WORKER_COMMAND.test(method);
    if (!(isForWorker || this.#allowed.has(sessionId)) || (params.url !== undefined && !this.allows(params.url)))
      throw new Error('The person has not allowed that site in the extension');
    const isAdmitted = method.startsWith('Fetch.')
      ? this.#paused.admit(method, params)
      : !BODY_COMMANDS[method] || this.#requests.mayReadBody(method, params.requestId);
    if (!isAdmitted) throw new Error(`The extension does not pass on ${method} with those parameters`);
  }

  /** Only a body is filtered asynchronously, so all other replies keep their place among the events. */
  filterReply(
    sessionId: string | undefined,
    method: string,
    params: CdpParams,
    reply: CdpParams,
  ): object | Promise<object> {
    if (BODY_COMMANDS[method]) return this.#requests.filterBody(method, params.requestId, reply);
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
    const isAllowed = this.#allowed.has(sessionId) || this.#allowedWorkers.has(sessionId);
    const filters: Partial<EventFilters> =
      isAllowed && Object.hasOwn(this.#requests.filters, method) ? this.#requests.filters : this.#filters;
    return Object.hasOwn(filters, method)
      ? filters[method as keyof EventFilters]?.(params as never, sessionId)
      : undefined;
  }

  readonly #filters: Omit<EventFilters, keyof RequestFilter['filters']> = {
    'Inspector.targetCrashed': unchanged,
    'Page.domContentEventFired': unchanged,
    'Page.frameDetached': unchanged,
    'Page.frameStoppedLoading': unchanged,
    'Page.loadEventFired': unchanged,
    'Target.detachedFromTarget': unchanged,
    'Target.attachedToTarget': ({ sessionId, targetInfo: { targetId, type, url } }, parentId) => {
      this.#roots.set(sessionId, targetId);
      if (type === 'iframe' && this.allows(url)) this.#allowed.add(sessionId);
      const isOfAllowed = this.#allowed.has(parentId) || this.#allowedWorkers.has(parentId);
      if (type === 'worker' && isOfAllowed && this.allows(url)) this.#allowedWorkers.add(sessionId);
      return { sessionId, targetInfo: { targetId, type } };
    },
    'Page.frameAttached': ({ frameId, parentFrameId }) => ({ frameId, parentFrameId }),
    'Page.frameNavigated': ({ type, frame }, sessionId) => ({ type, frame: this.#newDocument(sessionId, frame) }),
    'Page.documentOpened': ({ frame }, sessionId) => ({ frame: this.#newDocument(sessionId, frame) }),
    'Page.navigatedWithinDocument': ({ frameId, url }) => ({ frameId, url: redactUrl(url, this.allows) }),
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
      this.#frames.isAllowed(params.frameId) ? { ...params, url: redactUrl(params.url, this.allows) } : undefined,
    ),
    'Page.windowOpen': this.#ifSessionAllowed(({ url }) => ({ url: redactUrl(url, this.allows) })),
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
    // It gives the address of a script's source map.
    'Debugger.scriptParsed': this.#ifSessionAllowed((script) => {
      const { url, sourceMapURL, hash, startLine, startColumn, endLine, executionContextAuxData } = script;
      if (!this.#frames.isAllowed(executionContextAuxData?.frameId) || !this.allows(url)) return undefined;
      return { url, sourceMapURL, hash, startLine, startColumn, endLine, executionContextAuxData };
    }),
    'Fetch.requestPaused': (event, sessionId) =>
      this.#paused.filterEvent(event, sessionId, this.#allowed.has(sessionId)),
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

  #filterFrame(sessionId: string | undefined, frame: Protocol.Page.Frame): FilteredFrame {
    this.#frames.record(sessionId, frame);
    if (this.#isFrameUrlAllowed(frame)) return frame;
    const { id, parentId, loaderId, securityOrigin, url } = frame;
    return { id, parentId, loaderId, securityOrigin, url: redactUrl(url, this.allows) };
  }

  #filterFrameTree(sessionId: string | undefined, { frame, childFrames = [] }: CdpParams): object {
    return {
      frame: this.#filterFrame(sessionId, frame),
      childFrames: childFrames.map((child: CdpParams) => this.#filterFrameTree(sessionId, child)),
    };
  }
}
