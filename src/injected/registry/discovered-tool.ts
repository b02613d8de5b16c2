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

/** One entry of one registry, with the way to call it. */
export interface DiscoveredTool {
  /** The fields of a tool, not yet vetted. */
  entry: JsonObject;
  ownerWindow: Window;
  /** Whether its registry is sure to announce every change. */
  announcesChanges: boolean;
  /** With `submits`, a form that awaits the person is submitted. */
  call(input: JsonObject, signal: AbortSignal, submits?: boolean): Promise<Outcome>;
}

export interface DiscoveryOptions {
  /** Also the tools that a standard registry shows of the frames below. */
  frames?: boolean;
  /** Sets `hintsLost`, for a hub whose user may have asked to confirm consequential calls. */
  marksLostHints?: boolean;
}

/** Kept for one reading, which asks once for each tool. */
const wrappedWindows = new Map<Window, boolean>();

/** Gives nothing for another document's tool, except for one in a frame below when `frames` is set. */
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
  // While the browser's registry is silent, its entries are the interceptor's own records.
  const record: ToolMetadata | undefined = route === 'native' && !isStandard ? listed : undefined;
  const known = (owner && findToolMetadata(name, owner)) ?? record;
  const form = isStandard ? owner && findToolForm(owner, name) : undefined;
  const declaration = owner && findToolDeclaration(name, owner);
  // Chromium lists an empty description in place of one that has half of a surrogate pair.
  const description =
    listed.description === '' && route === 'native'
      ? (form?.getAttribute('tooldescription') ?? (owner && nativeRegistrations.find(name, owner))?.description)
      : listed.description;
  // The name may since have gone to another tool, by a way that nobody saw.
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
  // An entry with its handler is the site's own object, unless a wrapper made it.
  const mayHaveLostHints = (): boolean => (!known && isStandard && !listed.execute) || hasWrapper(ownerWindow);
  // A form has no hints to lose.
  const hintsLost = options.marksLostHints && (known?.hintsLost || (!form && !declared && mayHaveLostHints()));

  // These pass the handler's promise on as it is, so that a stack trace inside it reaches the caller: see departures.ts.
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
