// The CDP events that the extension forwards to pagewire, and the fields that it keeps in them. The extension's filter
// must produce these types, and a CDP session's `on` offers no others, so code that reads a removed field does not
// compile. After a change here, raise `LINK_VERSION`: an extension that is already installed still sends the old
// fields. It adds more fields and events about requests where the site and the user's switch allow them. Code that can
// do without those reads them with `onUnfiltered`.
import type { Protocol } from 'devtools-protocol';
import type { ProtocolMapping } from 'devtools-protocol/types/protocol-mapping.js';

/** The largest CDP message that pagewire accepts from the browser, in characters. */
export const MAX_CDP_MESSAGE_SIZE = 67_108_864;

/** Every CDP event's parameters, as the browser sends them. */
export type CdpEvents = { [Event in keyof ProtocolMapping.Events]: ProtocolMapping.Events[Event][0] };

type Only<Event extends keyof CdpEvents, Field extends keyof CdpEvents[Event]> = Pick<CdpEvents[Event], Field>;

/**
 * A CDP frame as the extension forwards it. On a site that is not allowed it has no fragment, `mimeType` or
 * `unreachableUrl`, and its `url` is cut to the origin.
 */
export type FilteredFrame = Pick<
  Protocol.Page.Frame,
  'id' | 'parentId' | 'loaderId' | 'securityOrigin' | 'url' | 'urlFragment' | 'unreachableUrl'
> &
  Partial<Pick<Protocol.Page.Frame, 'mimeType'>>;

/**
 * A CDP request as the extension forwards it, without headers, cookies or body. On a site that is not allowed, its
 * `url` is cut to the origin or hidden.
 */
export type FilteredRequest = Pick<Protocol.Network.Request, 'method' | 'url' | 'isSameSite'>;

/** A CDP response as the extension forwards it: only its status. */
export type FilteredResponse = Pick<Protocol.Network.Response, 'status'>;

/** Events that keep all their fields, if they are forwarded at all. */
type UnfilteredEvent =
  | 'Input.dragIntercepted'
  | 'Inspector.targetCrashed'
  | 'Log.entryAdded'
  | 'Page.domContentEventFired'
  | 'Page.fileChooserOpened'
  | 'Page.frameDetached'
  | 'Page.frameRequestedNavigation'
  | 'Page.frameStoppedLoading'
  | 'Page.loadEventFired'
  | 'Runtime.consoleAPICalled'
  | 'Runtime.exceptionRevoked'
  | 'Runtime.exceptionThrown'
  | 'Runtime.executionContextCreated'
  | 'Runtime.executionContextsCleared'
  | 'Target.detachedFromTarget';

/**
 * The CDP events that pagewire can rely on in every kind of tab, each with the fields that the extension's filter
 * keeps.
 */
export interface FilteredCdpEvents extends Pick<CdpEvents, UnfilteredEvent> {
  'Fetch.requestPaused': Only<
    'Fetch.requestPaused',
    'requestId' | 'frameId' | 'responseStatusCode' | 'responseErrorReason'
  > & { request: FilteredRequest };
  'Network.dataReceived': Only<'Network.dataReceived', 'requestId'>;
  'Network.loadingFailed': Only<'Network.loadingFailed', 'requestId' | 'type' | 'errorText' | 'canceled'>;
  'Network.loadingFinished': Only<'Network.loadingFinished', 'requestId'>;
  'Network.requestWillBeSent': Only<'Network.requestWillBeSent', 'requestId' | 'frameId' | 'loaderId' | 'type'> & {
    request: FilteredRequest;
    redirectResponse?: FilteredResponse;
  };
  'Network.responseReceived': Only<'Network.responseReceived', 'requestId' | 'frameId' | 'loaderId' | 'type'> & {
    response: FilteredResponse;
  };
  'Network.responseReceivedExtraInfo': Only<'Network.responseReceivedExtraInfo', 'requestId'>;
  'Page.documentOpened': { frame: FilteredFrame };
  'Page.downloadWillBegin': Only<'Page.downloadWillBegin', 'suggestedFilename'>;
  'Page.frameAttached': Only<'Page.frameAttached', 'frameId' | 'parentFrameId'>;
  'Page.frameNavigated': Only<'Page.frameNavigated', 'type'> & { frame: FilteredFrame };
  'Page.frameStartedNavigating': Only<'Page.frameStartedNavigating', 'frameId' | 'navigationType' | 'url'>;
  'Page.javascriptDialogClosed': Only<'Page.javascriptDialogClosed', 'result'>;
  'Page.javascriptDialogOpening': Only<'Page.javascriptDialogOpening', 'frameId' | 'type' | 'message'>;
  'Page.navigatedWithinDocument': Only<'Page.navigatedWithinDocument', 'frameId' | 'url'>;
  'Page.windowOpen': Only<'Page.windowOpen', 'url'>;
  'Runtime.bindingCalled': Only<'Runtime.bindingCalled', 'name' | 'payload'>;
  'Target.attachedToTarget': Only<'Target.attachedToTarget', 'sessionId'> & {
    targetInfo: Pick<Protocol.Target.TargetInfo, 'targetId' | 'type'>;
  };
}
