import type { JsonObject } from '../util/json.js';

/** In characters. */
export const MAX_NAME_LENGTH = 256;
/** In characters. */
export const MAX_DESCRIPTION_SIZE = 32_768;
/** In characters. */
export const MAX_SCHEMA_SIZE = 262_144;
/** In levels. */
export const MAX_SCHEMA_DEPTH = 64;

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

export type Annotations = Partial<Record<(typeof ANNOTATION_HINTS)[number], boolean>>;

export const REGISTRATION_METHODS = ['native', 'form', 'polyfill', 'registry', 'legacy'] as const;

/**
 * How a tool was registered: with the browser, as a declarative form, with a stand-in for the standard API,
 * in a site's own registry, or through the older `navigator.modelContext`.
 */
export type RegistrationMethod = (typeof REGISTRATION_METHODS)[number];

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
  /** It is known only through a registry that drops `destructiveHint`, so it may have been given one. */
  hintsLost?: boolean;
}

/** How a call ended. A tool's failure is an outcome; the bridge's own is a `PagewireError`. */
export interface Outcome {
  status: 'completed' | 'error' | 'canceled' | 'awaiting_submission';
  /** What the handler returned, as a JSON value. */
  output?: unknown;
  /** What the handler threw, or how far a canceled call had got where that is known. */
  errorText?: string;
  /** Where the call took its document. */
  navigatedTo?: string;
  /** What else happened that the agent should know, such as a dismissed dialog. */
  notes?: string[];
}

/**
 * `duplicate`, `name` and `description` are why a registry refuses a tool. `document` is about no one tool. A `cause`
 * may explain why a document has none, and matters only while its whole page has none.
 */
export const FAULT_KINDS = ['duplicate', 'name', 'description', 'left-out', 'document', 'cause'] as const;

/** Something that keeps tools out of a list. Code goes by its kind, and people by its text. */
export interface ToolListFault {
  kind: (typeof FAULT_KINDS)[number];
  text: string;
  tool?: string;
}

export function isConsequential({ annotations }: Tool): boolean {
  return Boolean(annotations?.consequentialHint || annotations?.destructiveHint);
}
