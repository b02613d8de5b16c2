import type { Context } from 'hono';
import { HTTPException } from 'hono/http-exception';
import * as z from 'zod';
import type { RefusalReason } from '../hub/refused-request.js';
import { errorMessage } from '../util/error-message.js';
import { ignore } from '../util/ignore.js';
import { InexactNumberError, parseExactJson } from '../util/json.js';
import { describeUnknownKey } from '../util/unknown-key.js';
import { decodeUtf8 } from '../util/utf8.js';
import { runUnlessAborted } from '../util/waiting.js';

/** A client may send its headers, and wait for an answer before it sends the body. */
const FIRST_BYTES_MS = 100;

/** A 400. Its message may quote the body, so `reason` says what is wrong without doing that. */
export class BadBodyError extends HTTPException {
  readonly reason: RefusalReason;

  constructor(reason: RefusalReason, message: string) {
    super(400, { message });
    this.reason = reason;
  }
}

export async function readTextBody(context: Context): Promise<string> {
  const bytes = new Uint8Array(await context.req.arrayBuffer());
  try {
    return decodeUtf8(bytes, 'The body');
  } catch (cause) {
    throw new BadBodyError('encoding', errorMessage(cause));
  }
}

/**
 * The first bytes of a body that was refused for its size. There are none if it came in chunks, and so was read. The rest
 * is discarded, since a body that stays unread has its connection closed under the client's next request.
 */
export async function readStartOfBody({ req: { raw } }: Context): Promise<Buffer> {
  const reader = raw.body && !raw.body.locked ? raw.body.getReader() : undefined;
  const first = await runUnlessAborted(AbortSignal.timeout(FIRST_BYTES_MS), () => reader?.read()).catch(ignore());
  reader?.releaseLock();
  if (reader) raw.body?.pipeTo(new WritableStream()).catch(ignore());
  return Buffer.from(first?.value ?? []);
}

/** Reads a body as JSON whatever its Content-Type says, as `curl -d` sends the wrong one. Bad input is a 400. */
export async function readJsonBody<Schema extends z.ZodType>(
  context: Context,
  schema: Schema,
): Promise<z.output<Schema>> {
  const parsed = schema.safeParse(parseBody(await readTextBody(context)));
  if (parsed.success) return parsed.data;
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
