import type { Context } from 'hono';
import { HTTPException } from 'hono/http-exception';
import * as z from 'zod';
import type { RefusalReason } from '../core/refused-request.js';
import { errorMessage } from '../util/error-message.js';
import { ignore } from '../util/ignore.js';
import { InexactNumberError, parseExactJson } from '../util/json.js';
import { describeUnknownKey } from '../util/unknown-key.js';
import { decodeUtf8 } from '../util/utf8.js';
import { runUnlessAborted } from '../util/waiting.js';

/** A client may send its headers, and wait for an answer before it sends the body. */
const FIRST_BYTES_MS = 100;

/** A 400 for an unusable request body. Its message may quote the body, so logs use `reason` instead. */
export class BadBodyError extends HTTPException {
  readonly reason: RefusalReason;

  constructor(reason: RefusalReason, message: string) {
    super(400, { message });
    this.reason = reason;
  }
}

/** Reads a request's body as strict UTF-8, or throws a `BadBodyError`. */
export async function readTextBody(context: Context): Promise<string> {
  const bytes = new Uint8Array(await context.req.arrayBuffer());
  try {
    return decodeUtf8(bytes, 'The body');
  } catch (cause) {
    throw new BadBodyError('encoding', errorMessage(cause));
  }
}

/**
 * Reads the first bytes of a body that was refused for its size. There are none if it was chunked, and so has been
 * consumed. The rest is drained, since an unread body would close the connection under the client's next request.
 */
export async function readStartOfBody({ req: { raw } }: Context): Promise<Buffer> {
  const reader = raw.body && !raw.body.locked ? raw.body.getReader() : undefined;
  const first = await runUnlessAborted(AbortSignal.timeout(FIRST_BYTES_MS), () => reader?.read()).catch(ignore());
  reader?.releaseLock();
  if (reader) raw.body?.pipeTo(new WritableStream()).catch(ignore());
  return Buffer.from(first?.value ?? []);
}

/**
 * Reads and validates a JSON body, or throws a `BadBodyError`. Content-Type is ignored, as `curl -d` sends a wrong one.
 */
export async function readJsonBody<Schema extends z.ZodType>(
  context: Context,
  schema: Schema,
): Promise<z.output<Schema>> {
  return parseJsonBody(await readTextBody(context), schema).data;
}

/** As `readJsonBody`, for a body that has been read. `raw` is the value as it was sent, before the schema copied it. */
export function parseJsonBody<Schema extends z.ZodType>(
  text: string,
  schema: Schema,
): { data: z.output<Schema>; raw: z.input<Schema> } {
  const raw = parseBody(text) as z.input<Schema>;
  const parsed = schema.safeParse(raw);
  if (parsed.success) return { data: parsed.data, raw };
  const known = schema instanceof z.ZodObject ? Object.keys(schema.shape) : [];
  const faults = parsed.error.issues.map((issue) =>
    issue.code === 'unrecognized_keys' && !issue.path.length
      ? describeUnknownKey(issue.keys, known, 'the body')
      : `${issue.path.join('.') || 'body'}: ${issue.message}.`,
  );
  throw new BadBodyError('shape', faults.join(' '));
}

function parseBody(text: string): unknown {
  try {
    return parseExactJson(text);
  } catch (cause) {
    if (cause instanceof InexactNumberError) throw new BadBodyError('number', cause.message);
    throw new BadBodyError('syntax', `The body is not JSON: ${errorMessage(cause)}`);
  }
}
