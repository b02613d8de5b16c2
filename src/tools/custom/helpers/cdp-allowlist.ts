// The raw commands that a tool may send as they are. What is not named here, in checks.ts or raw.ts is refused,
// and so is a command that a later browser adds.

/** They read or change the page, as its own scripts could, or last only as long as the tool's session. */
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

/** They reach the data of every site. */
const SITE_DATA_DOMAINS = {
  Network: 'clearBrowserCookies deleteCookies getAllCookies getCookies setCookie setCookies',
  Storage: 'clearCookies clearDataForOrigin getCookies setCookies',
};

function toMethodNames(domains: Record<string, string>): ReadonlySet<string> {
  return new Set(
    Object.entries(domains).flatMap(([domain, methods]) => methods.split(/\s+/).map((name) => `${domain}.${name}`)),
  );
}

export const ALLOWED_PAGE_COMMANDS = toMethodNames(PAGE_DOMAINS);
export const ALLOWED_BROWSER_COMMANDS = toMethodNames(BROWSER_DOMAINS);
export const SITE_DATA_COMMANDS = toMethodNames(SITE_DATA_DOMAINS);
