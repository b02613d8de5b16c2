// The CDP commands that a custom tool may send unchanged. One that is not here, in cdp-param-checks.ts or in cdp.ts is
// refused, as is any that a later browser adds.

/** These read or change the page as its own scripts could, or last only as long as the tool's session. */
const PAGE_DOMAINS = {
  Accessibility: `enable disable getFullAXTree getPartialAXTree getRootAXNode getAXNodeAndAncestors getChildAXNodes
    queryAXTree`,
  CSS: 'enable disable getComputedStyleForNode getInlineStylesForNode getMatchedStylesForNode getStyleSheetText',
  DOM: `enable disable describeNode discardSearchResults focus getAttributes getBoxModel getContentQuads getDocument
    getFlattenedDocument getFrameOwner getNodeForLocation getOuterHTML getSearchResults performSearch
    pushNodesByBackendIdsToFrontend querySelector querySelectorAll removeAttribute removeNode requestChildNodes
    requestNode resolveNode scrollIntoViewIfNeeded setAttributeValue setNodeValue setOuterHTML`,
  DOMSnapshot: 'enable disable captureSnapshot',
  Emulation: `clearDeviceMetricsOverride clearGeolocationOverride setDeviceMetricsOverride setEmulatedMedia
    setFocusEmulationEnabled setGeolocationOverride setLocaleOverride setTimezoneOverride setTouchEmulationEnabled
    setUserAgentOverride`,
  Fetch: 'enable disable continueWithAuth failRequest getResponseBody takeResponseBodyAsStream',
  Input: `cancelDragging dispatchMouseEvent dispatchTouchEvent imeSetComposition insertText setInterceptDrags
    synthesizePinchGesture synthesizeScrollGesture synthesizeTapGesture`,
  IO: 'read close',
  Log: 'enable disable',
  Network: `enable disable emulateNetworkConditions getRequestPostData getResponseBody searchInResponseBody
    setBlockedURLs setBypassServiceWorker setCacheDisabled setExtraHTTPHeaders setUserAgentOverride
    streamResourceContent`,
  Page: `enable disable addScriptToEvaluateOnNewDocument bringToFront captureScreenshot
    getFrameTree getLayoutMetrics getNavigationHistory printToPDF reload removeScriptToEvaluateOnNewDocument
    setBypassCSP setInterceptFileChooserDialog setLifecycleEventsEnabled stopLoading`,
  Performance: 'enable disable getMetrics',
  Runtime: `enable disable addBinding awaitPromise callFunctionOn evaluate getProperties releaseObject
    releaseObjectGroup removeBinding`,
};

const BROWSER_DOMAINS = {
  Browser: 'getVersion getWindowBounds getWindowForTarget',
  Target: 'setDiscoverTargets',
};

/** These reach the data of every site. */
const SITE_DATA_DOMAINS = {
  Network: 'clearBrowserCookies deleteCookies getAllCookies getCookies setCookie setCookies',
  Storage: 'clearCookies clearDataForOrigin getCookies setCookies',
};

function toMethodNames(domains: Record<string, string>): ReadonlySet<string> {
  return new Set(
    Object.entries(domains).flatMap(([domain, methods]) => methods.split(/\s+/).map((name) => `${domain}.${name}`)),
  );
}

/** The CDP commands that a custom tool may send to a tab or a frame. */
export const ALLOWED_PAGE_COMMANDS = toMethodNames(PAGE_DOMAINS);
/** The CDP commands that a custom tool may send to the browser. */
export const ALLOWED_BROWSER_COMMANDS = toMethodNames(BROWSER_DOMAINS);
/** The CDP commands for cookies and storage, which a custom tool may send only without --allow-site. */
export const SITE_DATA_COMMANDS = toMethodNames(SITE_DATA_DOMAINS);
