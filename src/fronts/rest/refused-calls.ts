import type { MiddlewareHandler } from 'hono';
import { BadBodyError, readStartOfBody } from '../../http/json-body.js';
import type { Hub } from '../../hub/hub.js';
import { logRefusedCall } from '../../hub/unresolved-calls.js';
import { attempt } from '../../util/ignore.js';
import { restCallerName } from './sessions.js';

const LEADING_REFERENCE = /^\s*\{\s*"tool_ref"\s*:\s*"([^"\\]*)"/;

/**
 * Middleware that logs a REST call whose body was refused. It has to come before the check of the body's size. Without
 * `name`, the body names the tool.
 */
export function logRefusedBodies(hub: Hub, name?: string): MiddlewareHandler {
  return async (context, next) => {
    await next();
    const { error, res } = context;
    const reason = error instanceof BadBodyError ? error.reason : res.status === 413 && 'size';
    if (!reason) return;
    const body = reason === 'size' ? await readStartOfBody(context) : Buffer.from(await context.req.arrayBuffer());
    logRefusedCall(hub, { name: name ?? referenceIn(`${body}`), reason }, restCallerName(context));
  };
}

function referenceIn(text: string): string | undefined {
  const reference = LEADING_REFERENCE.exec(text)?.[1] ?? attempt(() => JSON.parse(text).tool_ref);
  return typeof reference === 'string' ? reference : undefined;
}
