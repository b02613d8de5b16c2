import type { Context } from 'hono';
import { HTTPException } from 'hono/http-exception';
import type * as z from 'zod';
import { messageOf } from '../core/errors.js';

/** Reads a body as JSON whatever its Content-Type says, as `curl -d` sends the wrong one. Bad input is a 400. */
export async function jsonBody<Schema extends z.ZodType>(context: Context, schema: Schema): Promise<z.output<Schema>> {
  const body: unknown = await context.req.json().catch((cause: unknown) => {
    throw new HTTPException(400, { message: `The body is not JSON: ${messageOf(cause)}` });
  });
  const parsed = schema.safeParse(body);
  if (parsed.success) return parsed.data;
  const faults = parsed.error.issues.map(({ path, message }) => `${path.join('.') || 'body'}: ${message}.`);
  throw new HTTPException(400, { message: faults.join(' ') });
}
