import { errorOutcome } from '../../core/outcome.js';
import type { Outcome, RegistrationMethod } from '../../core/tool.js';
import { attempt } from '../../util/ignore.js';
import type { JsonObject } from '../../util/json.js';
import { withPasswordsMarked } from '../password-field.js';
import { callWithSignalForwarding, cautionHintsIn, findToolDeclaration } from './declarations.js';
import {
  FOLLOWED_FRAME_MARK,
  findRegistries,
  isStandardEntry,
  POLYFILL_TOOLS,
  resolveToolHandler,
  type Untyped,
  windowOfEntry,
} from './dialects.js';
import { runHandler } from './handlers.js';
import { nativeRegistrations } from './interceptor.js';
import { callManualSubmitForm } from './manual-form.js';
import { findSiteWrapper } from './site-wrappers.js';
import { findToolMetadata, type ToolMetadata } from './tool-metadata.js';

/** A tool that was found in one of the page's registries, with the function that calls it. */
export interface DiscoveredTool {
  /** The tool's fields as the page gave them, not yet validated. */
  entry: JsonObject;
  ownerWindow: Window;
  /** Whether its registry reliably fires `toolchange`. */
  announcesChanges: boolean;
  /** With `submits`, a form that is normally left to the user is also submitted. */
  call(input: JsonObject, signal: AbortSignal, submits?: boolean): Promise<Outcome>;
}

/** Which of a registry's tools `toDiscoveredTool` includes, and what it marks on them. */
export interface DiscoveryOptions {
  /** Includes the tools that a standard registry lists for descendant frames. */
  frames?: boolean;
  /** Sets `hintsLost`, for a hub whose user may have asked to confirm consequential calls. */
  marksLostHints?: boolean;
}

/** Whether each window has a site wrapper. Cached for one read, which asks once for each tool. */
const wrappedWindows = new Map<Window, boolean>();

/**
 * Combines a registry's entry with what pagewire recorded about the tool. Returns undefined for another document's
 * tool, unless `frames` is set and it is in a descendant frame.
 */
export function toDiscoveredTool(
  registry: Untyped,
  route: RegistrationMethod,
  listed: Untyped,
  options: DiscoveryOptions,
): DiscoveredTool | undefined {
  const isStandard = isStandardEntry(listed);
  const ownerWindow = isStandard ? windowOfEntry(listed) : window;
  if (!ownerWindow || (ownerWindow !== window && !(options.frames && isDescendantFrame(ownerWindow)))) return undefined;

  const { name, title, inputSchema, outputSchema } = listed;
  const owner = attempt(() => ownerWindow.document);
  // Until the native registry answers, its entries are the interceptor's own records.
  const record: ToolMetadata | undefined = route === 'native' && !isStandard ? listed : undefined;
  const known = (owner && findToolMetadata(name, owner)) ?? record;
  const form = isStandard ? owner && findToolForm(owner, name) : undefined;
  const declaration = owner && findToolDeclaration(name, owner);
  // Chromium lists an empty description in place of one that has half of a surrogate pair.
  const description =
    listed.description === '' && route === 'native'
      ? (form?.getAttribute('tooldescription') ?? (owner && nativeRegistrations.find(name, owner))?.description)
      : listed.description;
  // Trust the declaration only if its description matches: the name may have been reused in a way that was not
  // intercepted.
  const declared = declaration?.description === description ? declaration : undefined;
  const annotations = { ...listed.annotations, ...known?.annotations };
  if (declaration)
    Object.assign(
      annotations,
      declared?.annotations,
      cautionHintsIn(annotations),
      cautionHintsIn(declaration.annotations),
    );
  if (form) annotations.autosubmit = form.hasAttribute('toolautosubmit');
  const isPolyfill = isStandard && route === 'registry' && registry.executeTool;
  const via = form ? 'form' : (known?.via ?? (isPolyfill ? 'polyfill' : route));
  // An entry that includes its handler is the site's original object, unless a wrapper made it.
  const mayHaveLostHints = (): boolean => (!known && isStandard && !listed.execute) || hasWrapper(ownerWindow);
  // A form has no hints to lose.
  const hintsLost = options.marksLostHints && (known?.hintsLost || (!form && !declared && mayHaveLostHints()));

  // The next two functions return the handler's promise unwrapped, so that its async stack trace reaches the caller.
  // serving/navigation-reporter.ts depends on that.
  function call(input: JsonObject, signal: AbortSignal, submits = false): Promise<Outcome> {
    // A frame records its handler when its registration resolves, which can be after the tool was listed here.
    const direct = known?.call ?? (isStandard && owner && findToolMetadata(name, owner)?.call);
    const start = (): Promise<Outcome> => (direct || callRegistry)(input, signal);
    if (form && !annotations.autosubmit) return callManualSubmitForm(form, name, start, submits);
    const current = owner && findToolDeclaration(name, owner);
    return current ? callWithSignalForwarding(current, { input, signal }, start) : start();
  }

  function callRegistry(input: JsonObject, signal: AbortSignal): Promise<Outcome> {
    // A list on window.__webmcp may belong to a registry that does the calling.
    const handler =
      resolveToolHandler(registry, listed) ??
      [...findRegistries().keys()].map((other) => resolveToolHandler(other, listed)).find(Boolean);
    if (!handler)
      return Promise.resolve(errorOutcome('The registry has no execute, callTool or executeTool for this tool.'));
    return runHandler(handler, input, signal);
  }

  return {
    entry: {
      name,
      title,
      description,
      inputSchema: form ? withPasswordsMarked(inputSchema, form) : inputSchema,
      outputSchema: known?.outputSchema ?? outputSchema ?? declared?.outputSchema,
      annotations,
      via,
      mirrored: known?.mirrored,
      hintsLost,
    },
    ownerWindow,
    announcesChanges: route === 'native' || POLYFILL_TOOLS in registry,
    call,
  };
}

function hasWrapper(ownerWindow: Window): boolean {
  if (!wrappedWindows.size) void Promise.resolve().then(() => wrappedWindows.clear());
  if (!wrappedWindows.has(ownerWindow)) wrappedWindows.set(ownerWindow, Boolean(findSiteWrapper(ownerWindow)));
  return Boolean(wrappedWindows.get(ownerWindow));
}

/** The form in a document whose `toolname` attribute is `name`. */
export function findToolForm(owner: Document, name: string): HTMLFormElement | undefined {
  return [...owner.forms].find((form) => form.getAttribute('toolname') === name);
}

function isDescendantFrame(frame: Window): boolean {
  const { parent } = frame;
  if (parent !== window) return Boolean(parent) && parent !== frame && isDescendantFrame(parent);
  return ![...document.querySelectorAll('iframe')].some(
    (each) => FOLLOWED_FRAME_MARK in each && each.contentWindow === frame,
  );
}
