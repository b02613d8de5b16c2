import type { JsonObject } from '../util/json.js';
import type { CollectedRows } from './collected.js';

/** The length of a tool's name, in characters. */
export const MAX_NAME_LENGTH = 256;
/** The length of a tool's description or title, in characters. */
export const MAX_DESCRIPTION_SIZE = 32_768;
/** The size of a tool's input or output schema, in characters of JSON. */
export const MAX_SCHEMA_SIZE = 262_144;
/** How deeply a tool's schema may nest. */
export const MAX_SCHEMA_DEPTH = 64;

/** The boolean annotations of a tool that pagewire keeps. Any others are dropped. */
export const ANNOTATION_HINTS = [
  'readOnlyHint',
  'destructiveHint',
  'idempotentHint',
  'openWorldHint',
  'consequentialHint',
  'untrustedContentHint',
  'autosubmit',
  'debugging',
] as const;

/** What a page declares about a tool's behavior, such as `readOnlyHint`. */
export type Annotations = Partial<Record<(typeof ANNOTATION_HINTS)[number], boolean>>;

/** The values of `Tool.via`. */
export const REGISTRATION_METHODS = ['native', 'form', 'polyfill', 'registry', 'legacy'] as const;

/**
 * How a tool was registered: with the browser, as a declarative form, with a polyfill of the standard API, in a site's
 * own registry, or through the older `navigator.modelContext`.
 */
export type RegistrationMethod = (typeof REGISTRATION_METHODS)[number];

/** A tool's description as plain data, without its handler. */
export interface Tool {
  name: string;
  title?: string;
  description: string;
  inputSchema: JsonObject;
  outputSchema?: JsonObject;
  annotations?: Annotations;
  via?: RegistrationMethod;
  /** The tool belongs to a child frame, and this document passes calls on. */
  mirrored?: boolean;
  /** The tool was read through a registry that drops `destructiveHint`, so its page may have set that hint. */
  hintsLost?: boolean;
}

/** How a call ended. A tool's failure is an outcome, whereas pagewire's own is a thrown `PagewireError`. */
export interface Outcome {
  status: 'completed' | 'error' | 'canceled' | 'awaiting_submission';
  /** What the handler returned, as a JSON value. */
  output?: unknown;
  /** What the handler threw, or how far a canceled call had got where that is known. */
  errorText?: string;
  /** The URL that the document navigated to during the call. */
  navigatedTo?: string;
  /** What else happened that the agent should know, such as a dismissed dialog. */
  notes?: string[];
  /** The rows of each `collect` step that ran, whole. Only Node and the command line get them in this form. */
  collected?: CollectedRows[];
}

/**
 * The kinds of `ToolListFault`. `duplicate`, `name` and `description` are why a registry rejected a tool, and
 * `left-out` is any other reason. `document` concerns the whole document. A `cause` may explain why a document has no
 * tools, and is shown only while its whole page has none.
 */
export const FAULT_KINDS = ['duplicate', 'name', 'description', 'left-out', 'document', 'cause'] as const;

/** A reason why tools are missing from a list. Code branches on `kind`, and `text` is for people. */
export interface ToolListFault {
  kind: (typeof FAULT_KINDS)[number];
  text: string;
  tool?: string;
}

/**
 * Whether the page marks the tool as consequential or destructive, which is what `--confirm consequential` asks about.
 */
export function isConsequential({ annotations }: Tool): boolean {
  return Boolean(annotations?.consequentialHint || annotations?.destructiveHint);
}
