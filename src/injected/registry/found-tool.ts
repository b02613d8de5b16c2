import { failed } from '../../core/outcome.js';
import type { JsonObject, Outcome, Route } from '../../core/tool.js';
import { attempt } from '../../util/ignore.js';
import { withPasswordsMarked } from '../password-field.js';
import { carrySignal, declarationOf, warningsIn } from './declarations.js';
import {
  chooseHandler,
  FOLLOWED,
  findRegistries,
  isStandardEntry,
  type Loose,
  OWN_TOOLS,
  sourceOf,
} from './dialects.js';
import { run } from './handlers.js';
import { registrations } from './interceptor.js';
import { type KnownTool, knownTool } from './known-tools.js';
import { callWaitingForm } from './waiting-form.js';
import { wrapperOf } from './wrappers.js';

/** One entry of one registry, with the way to call it. */
export interface FoundTool {
  /** The fields of a tool, not yet vetted. */
  entry: JsonObject;
  home: Window;
  /** Whether its registry is sure to announce every change. */
  announcesChanges: boolean;
  /** With `submits`, a form that awaits the person is submitted. */
  call(input: JsonObject, signal: AbortSignal, submits?: boolean): Promise<Outcome>;
}

export interface FindOptions {
  /** Also the tools that a standard registry shows of the frames below. */
  frames?: boolean;
  /** Sets `hintsLost`, for a hub whose user may have asked to confirm consequential calls. */
  marksLostHints?: boolean;
}

/** Kept for one reading, which asks once for each tool. */
const wrappedWindows = new Map<Window, boolean>();

/** Gives nothing for another document's tool, except for one in a frame below when `frames` is set. */
export function foundTool(registry: Loose, route: Route, listed: Loose, options: FindOptions): FoundTool | undefined {
  const isStandard = isStandardEntry(listed);
  const home = isStandard ? sourceOf(listed) : window;
  if (!home || (home !== window && !(options.frames && isBelow(home)))) return undefined;

  const { name, title, inputSchema, outputSchema } = listed;
  const owner = attempt(() => home.document);
  // While the browser's registry is silent, its entries are the interceptor's own records.
  const record: KnownTool | undefined = route === 'native' && !isStandard ? listed : undefined;
  const known = (owner && knownTool(name, owner)) ?? record;
  const form = isStandard ? owner && formNamed(owner, name) : undefined;
  const declaration = owner && declarationOf(name, owner);
  // Chromium lists an empty description in place of one that has half of a surrogate pair.
  const description =
    listed.description === '' && route === 'native'
      ? (form?.getAttribute('tooldescription') ?? (owner && registrations.find(name, owner))?.description)
      : listed.description;
  // The name may since have gone to another tool, by a way that nobody saw.
  const declared = declaration?.description === description ? declaration : undefined;
  const annotations = { ...listed.annotations, ...known?.annotations };
  if (declaration)
    Object.assign(annotations, declared?.annotations, warningsIn(annotations), warningsIn(declaration.annotations));
  if (form) annotations.autosubmit = form.hasAttribute('toolautosubmit');
  const isStandIn = isStandard && route === 'registry' && registry.executeTool;
  const via = form ? 'form' : (known?.via ?? (isStandIn ? 'polyfill' : route));
  // An entry with its handler is the site's own object, unless a wrapper made it.
  const isSecondHand = (): boolean => (!known && isStandard && !listed.execute) || hasWrapper(home);
  // A form has no hints to lose.
  const hintsLost = options.marksLostHints && (known?.hintsLost || (!form && !declared && isSecondHand()));

  // These pass the handler's promise on as it is, so that a stack trace inside it reaches the caller: see departures.ts.
  function call(input: JsonObject, signal: AbortSignal, submits = false): Promise<Outcome> {
    // A frame records its handler when its registration resolves, which can be after the tool was listed here.
    const direct = known?.call ?? (isStandard && owner && knownTool(name, owner)?.call);
    const start = (): Promise<Outcome> => (direct || callRegistry)(input, signal);
    if (form && !annotations.autosubmit) return callWaitingForm(form, name, start, submits);
    const current = owner && declarationOf(name, owner);
    return current ? carrySignal(current, { input, signal }, start) : start();
  }

  function callRegistry(input: JsonObject, signal: AbortSignal): Promise<Outcome> {
    // A list on window.__webmcp may belong to a registry that does the calling.
    const handler =
      chooseHandler(registry, listed) ??
      [...findRegistries().keys()].map((other) => chooseHandler(other, listed)).find(Boolean);
    if (!handler) return Promise.resolve(failed('The registry has no execute, callTool or executeTool for this tool.'));
    return run(handler, input, signal);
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
    home,
    announcesChanges: route === 'native' || OWN_TOOLS in registry,
    call,
  };
}

function hasWrapper(home: Window): boolean {
  if (!wrappedWindows.size) void Promise.resolve().then(() => wrappedWindows.clear());
  if (!wrappedWindows.has(home)) wrappedWindows.set(home, Boolean(wrapperOf(home)));
  return Boolean(wrappedWindows.get(home));
}

export function formNamed(owner: Document, name: string): HTMLFormElement | undefined {
  return [...owner.forms].find((form) => form.getAttribute('toolname') === name);
}

function isBelow(frame: Window): boolean {
  const { parent } = frame;
  if (parent !== window) return Boolean(parent) && parent !== frame && isBelow(parent);
  return ![...document.querySelectorAll('iframe')].some((each) => FOLLOWED in each && each.contentWindow === frame);
}
