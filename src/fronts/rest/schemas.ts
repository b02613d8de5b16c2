import * as z from 'zod';
import { MAX_CUSTOM_SOURCE_SIZE } from '../../core/site-tools.js';
import { ANNOTATION_HINTS } from '../../core/tool.js';
import { CALL_STATES } from '../../hub/call-log.js';
import { isDeeperThan, MAX_VALUE_DEPTH } from '../../util/json.js';

/** The size of the `input` of a REST call, in bytes of JSON. */
export const MAX_REST_INPUT_SIZE = 1_048_576;

// Each exported schema is a component of the OpenAPI document, under the same name.
// The tool and invocation shapes are those of Kernel's WebMCP API, which allows no further fields.

const anyObject = z.looseObject({});
const id = z.int().min(1);
const notes = z.array(z.string());
const frame = z.strictObject({ frame_id: id, url: z.string() });
const tab = { window_id: id, tab_id: id, page_title: z.string(), page_url: z.string() };
const custom = { id: z.string(), namespace: z.string() };

/** The body of a REST error. */
export const Problem = z.strictObject({ message: z.string() });

/** A tool's own definition in a REST list: its name, description, schemas and hints. */
export const ToolMetadata = z.strictObject({
  name: z.string(),
  title: z.string().optional(),
  description: z.string(),
  inputSchema: anyObject,
  outputSchema: anyObject.optional(),
  annotations: z
    .strictObject(Object.fromEntries(ANNOTATION_HINTS.map((hint) => [hint, z.boolean().optional()])))
    .optional(),
});

/** An entry of the REST tool list: the reference to call it by, its definition, and its tab and frame. */
export const Tool = z.strictObject({
  tool_ref: z.string().describe('Opaque. The same in every listing, and stale for good once its document goes.'),
  tool: ToolMetadata,
  source: z.strictObject({
    ...tab,
    frame: frame.nullable(),
    custom: z.strictObject(custom).optional().describe('Of a custom tool.'),
    target_id: z.string().optional().describe("Of a custom tool: its tab's CDP target."),
  }),
});

/** The answer of `GET /webmcp/tools`. */
export const Tools = z.strictObject({
  tools: z.array(Tool),
  notes: notes.optional().describe('Only of a list that is over the limit: what is left out.'),
});

/** A custom tool in REST's catalogue, with the URL patterns that it is for. */
export const CustomTool = z.strictObject({
  ...custom,
  kind: z.enum(['page', 'cdp']),
  match: z.strictObject({ url_patterns: z.array(z.string()) }),
  tool: ToolMetadata,
});
/** The answer of `GET` and `POST /webmcp/custom-tools`. */
export const CustomTools = z.strictObject({ tools: z.array(CustomTool) });
/** The body of `POST /webmcp/custom-tools`. */
export const CustomToolsToAdd = z.strictObject({
  namespace: z.string().regex(/^[A-Za-z0-9_.-]{1,128}$/, 'Give 1 to 128 ASCII letters, digits, ".", "_" and "-"'),
  source: z
    .string()
    .describe(
      `A JavaScript expression that gives an array of definitions, in at most ${MAX_CUSTOM_SOURCE_SIZE} bytes.`,
    ),
  force_overwrite_namespace: z.boolean().optional().describe('Replaces every tool of the namespace, in one step.'),
});

/** The body of `POST /webmcp/invoke`, which calls a tool. */
export const Invocation = z.strictObject({
  tool_ref: z.string().min(1).max(128),
  input: anyObject
    .refine((input) => !isDeeperThan(input, MAX_VALUE_DEPTH), {
      error: `Over ${MAX_VALUE_DEPTH} levels deep`,
      abort: true,
    })
    .refine((input) => Buffer.byteLength(JSON.stringify(input)) <= MAX_REST_INPUT_SIZE, 'Over 1 MiB as JSON')
    .describe("At most 1 MiB as JSON. It is checked against the tool's inputSchema."),
  timeout_sec: z.int().min(1).max(120).default(60),
});

/** The REST answer for a call that has ended. */
export const InvocationResult = z.strictObject({
  invocation_id: z.string(),
  status: z.enum(['completed', 'canceled', 'error', 'awaiting_submission']),
  output: z.unknown().optional().describe('What the page returned. It is untrusted.'),
  error_text: z.string().optional(),
  notes: notes.optional().describe('With the Pagewire-Client header: what else happened, and what has changed since.'),
});

/** The body of the 504 for a call that may or may not have run. */
export const OutcomeUnknown = z.strictObject({
  code: z.literal('outcome_unknown'),
  message: z.string(),
  invocation_id: z.string(),
});

/** An open tab in a REST answer. */
export const Page = z.strictObject({ ...tab, frames: z.array(frame), tool_count: z.int().min(0) });
/** The answer of `GET /webmcp/pages`. */
export const Pages = z.strictObject({ pages: z.array(Page) });
/** The body of `POST /webmcp/pages`, which opens a tab. */
export const PageToOpen = z.strictObject({ url: z.string().trim().min(1) });
/** The answer of `POST /webmcp/pages`: the new tab and its tools. */
export const OpenedPage = z.strictObject({
  page: Page,
  tools: z.array(Tool),
  notes: notes.optional().describe('Why tools are missing, and what else happened.'),
});

/** An entry of the call log, as the data of a `call` event. */
export const Call = z.strictObject({
  id: z.string().describe('For a call over REST, its invocation_id.'),
  started_at: z.iso.datetime(),
  caller: z.string(),
  tool: z.string(),
  origin: z.string(),
  tab_id: z.int().min(0).describe('0, with an empty origin, for a call that was for no known page.'),
  outcome: z.enum(CALL_STATES),
  duration_ms: z.number().optional().describe('From the start to the answer.'),
  run_ms: z.number().optional().describe("The tool's share, without any wait for a person. Absent if it never ran."),
  input: z.string().describe('The beginning of the input, as JSON text.'),
  result: z.string().optional().describe('The beginning of the output or the error.'),
});

/** The data of any event of `GET /webmcp/events`. */
export const Event = z
  .union([Tools, Pages, Call, Problem])
  .describe('The data of a `tools`, `pages`, `call` or `error` event.');
/** The answer of `GET /healthz`. */
export const Health = z.strictObject({ status: z.literal('ok') });
