// `PageDriver` over CDP. This folder is loaded at a tab's first automation call, so a page that is never read pays nothing.
import type { LifecycleDriver, NodesDriver, PageDriver } from '../../../core/page-driver.js';
import type { Progress } from '../../../core/progress.js';
import type { CdpFrame } from '../frame.js';
import { readPdf } from '../pdf/read-pdf.js';
import { withOriginalPositions } from '../source-maps/original-positions.js';
import type { CdpTabHandle } from '../tab-handle.js';
import { createCapture } from './capture.js';
import { listConsoles } from './consoles.js';
import { createEmulation } from './emulation.js';
import { createEvaluation } from './evaluation.js';
import { createEvents } from './events.js';
import { createInput } from './input.js';
import { IsolatedWorld } from './isolated-world.js';
import { createMocks } from './mocks.js';
import { createInterception, createNavigation } from './navigation.js';
import { createRawCdp } from './raw.js';

const DOCUMENT_ELEMENT_OF = 'function () { return (this.ownerDocument ?? this).documentElement; }';

let lastObjectGroup = 0;

/** The driver of a tab for one call. The methods take `CdpFrame`s, since the engine only passes back the frames that it got. */
export function createCdpDriver(tab: CdpTabHandle, progress: Progress): PageDriver {
  const { id, frames } = tab;
  return {
    progress,
    topFrameId: id,
    mainFrame: () => frames.get(id),
    frame: (frameId) => frames.get(frameId),
    frames: () => frames.all().filter(({ content }) => content !== 'pdf-viewer'),
    callInjected: (frame, method, ...args) =>
      IsolatedWorld.use(frame as CdpFrame, (world) => world.call(method, ...args)),
    contentFrameId: (frame: CdpFrame, elementId) =>
      IsolatedWorld.use(frame, async (world) => (await world.describeNode(elementId)).frameId),
    inspectDocument: (frame: CdpFrame) => IsolatedWorld.use(frame, (world) => world.inspectDocument()),
    readPdf: (frame: CdpFrame) => readPdf(tab, frame, progress.signal),
    lifecycle: createLifecycle(tab, progress),
    input: createInput(tab),
    capture: createCapture(tab),
    navigation: createNavigation(tab, progress),
    events: createEvents(tab),
    interception: createInterception(tab),
    consoles: () => listConsoles(tab),
    withOriginalPositions,
    requestLog: tab.requests,
    evaluation: createEvaluation(tab),
    emulation: createEmulation(tab),
    mocks: createMocks(tab, progress),
    nodes: createNodes(tab),
    raw: createRawCdp(tab, createCdpDriver),
  };
}

function createLifecycle(tab: CdpTabHandle, { signal }: Progress): LifecycleDriver {
  const { session, frames, lifecycle, activeCall } = tab;
  return {
    waitForLoad: (frameId) => lifecycle.waitForLoad(frameId, signal),
    refresh: () => frames.refresh(),
    isClosed: () => session.hasEnded,
    isDialogOpen: tab.isDialogOpen,
    describePossibleDialog: tab.describePossibleDialog,
    answerPromptsWith(answerPrompt) {
      const { progress } = activeCall;
      activeCall.progress = { ...progress, permissions: { ...progress.permissions, answerPrompt } };
    },
    setActiveFrame(frame: CdpFrame) {
      activeCall.frame = frame;
      activeCall.origin = frame.facts.origin;
    },
    containsActiveFrame: (frameId) => frames.isWithin(activeCall.frame, frameId),
    navigatingFrameId: () => activeCall.navigatingFrameId,
    forgetNavigatingFrame() {
      activeCall.navigatingFrameId = undefined;
    },
    awaitedServer: (frameId) => lifecycle.serverAwaitedBy(frameId),
    hasPendingNavigation: () => lifecycle.isTimingNavigation,
    waitForPendingNavigation: () => lifecycle.waitForTimedNavigation(),
    takeNavigationTimeout: () => lifecycle.takeTimeout(),
    withTimeoutsPaused: (ask) => lifecycle.withTimeoutsPaused(ask),
  };
}

/** A node's id is its `backendNodeId`. It may be in any frame of the tab's own process, and resolves only in that frame's world. */
function createNodes({ session }: CdpTabHandle): NodesDriver {
  return {
    async frameIdOf(backendNodeId) {
      const objectGroup = `pagewire-node-${++lastObjectGroup}`;
      const objectId = (await session.sendMayFail('DOM.resolveNode', { backendNodeId, objectGroup }))?.object.objectId;
      const command = { objectId, functionDeclaration: DOCUMENT_ELEMENT_OF };
      const root = objectId ? await session.sendMayFail('Runtime.callFunctionOn', command) : undefined;
      const described = root && (await session.sendMayFail('DOM.describeNode', { objectId: root.result.objectId }));
      void session.sendMayFail('Runtime.releaseObjectGroup', { objectGroup });
      return described?.node.frameId;
    },
    match: (frame: CdpFrame, backendNodeId) =>
      IsolatedWorld.use(frame, (world) => world.withNode(backendNodeId, (node) => world.call('matchSelector', node))),
  };
}
