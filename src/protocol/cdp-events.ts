// The CDP events that the extension passes on to pagewire, and the fields that it leaves in them. The extension's filter
// has to produce these types and `Session.on` gives no others, so reading a field that the filter removes does not
// compile. After a change here, raise `LINK_VERSION`: an extension that is already installed still sends the old fields.
import type { Protocol } from 'devtools-protocol';
import type { ProtocolMapping } from 'devtools-protocol/types/protocol-mapping.js';

/** In characters from the browser. */
export const MAX_CDP_MESSAGE_SIZE = 67_108_864;

/** Every CDP event's parameters, as the browser sends them. */
export type CdpEvents = { [Event in keyof ProtocolMapping.Events]: ProtocolMapping.Events[Event][0] };

type Only<Event extends keyof CdpEvents, Field extends keyof CdpEvents[Event]> = Pick<CdpEvents[Event], Field>;

/** A frame of a site that is not allowed has no fragment or `unreachableUrl`, and its `url` is cut to the origin. */
export type FilteredFrame = Pick<
  Protocol.Page.Frame,
  'id' | 'parentId' | 'loaderId' | 'securityOrigin' | 'url' | 'urlFragment' | 'unreachableUrl'
>;

/** It has no headers, cookies or body. The `url` of a site that is not allowed is cut to the origin, or hidden. */
export type FilteredRequest = Pick<Protocol.Network.Request, 'method' | 'url' | 'isSameSite'>;

export type FilteredResponse = Pick<Protocol.Network.Response, 'status'>;

/** These keep all their fields, where they are passed on at all. */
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
  'Page.frameAttached': Only<'Page.frameAttached', 'frameId'>;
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
