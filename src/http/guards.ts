import { createHash, randomBytes, timingSafeEqual } from 'node:crypto';
import type { Context, MiddlewareHandler } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import type { AllowedHosts } from './allowed-hosts.js';

/** The size of an HTTP request's body, in bytes. */
export const MAX_BODY_SIZE = 4_194_304;

/** A new secret for use as a bearer token. */
export function randomToken(): string {
  return randomBytes(24).toString('base64url');
}

/** Compares two tokens in constant time. Hashing them first hides their lengths too. */
export function isSameToken(given: string, token: string): boolean {
  const digest = (text: string): Buffer => createHash('sha256').update(text).digest();
  return timingSafeEqual(digest(given), digest(token));
}

/** Middleware that answers 403 unless the Host header names this server. It stops DNS rebinding. */
export function requireAllowedHost(hosts: AllowedHosts): MiddlewareHandler {
  return async (context, next) => {
    const host = context.req.header('host');
    if (hosts.hasHost(host)) return next();
    const message = `This server does not answer to the host "${host}". To allow it, start it with --allowed-host.`;
    return context.json({ message }, 403);
  };
}

/** Middleware that answers 403 to other sites' pages. Clients that are not browsers send no Origin, and pass. */
export function requireSameOrigin(hosts: AllowedHosts): MiddlewareHandler {
  return async (context, next) => {
    const origin = context.req.header('origin');
    if (origin === undefined || hosts.hasOrigin(origin)) return next();
    return context.json({ message: `Pages of ${origin} may not use this server.` }, 403);
  };
}

/** The token in the Authorization header, or an empty string. */
export function bearerToken(context: Context): string {
  return /^bearer +(.+)$/i.exec(context.req.header('authorization') ?? '')?.[1] ?? '';
}

/** Whether the request carries this bearer token. */
export function hasToken(context: Context, token: string): boolean {
  return isSameToken(bearerToken(context), token);
}

/** Middleware that answers 401 unless the request carries one of these bearer tokens. */
export function requireToken(...tokens: string[]): MiddlewareHandler {
  return async (context, next) => {
    if (tokens.some((token) => hasToken(context, token))) return next();
    const fix = 'Send "Authorization: Bearer <token>" with PAGEWIRE_TOKEN, or the token that the server printed';
    const message = `The token is ${context.req.header('authorization') ? 'wrong' : 'missing'}. ${fix}.`;
    return context.json({ message }, 401, { 'www-authenticate': 'Bearer realm="pagewire"' });
  };
}

/** Middleware that answers 413 to a body of more than `maxSize` bytes. */
export function limitBodySize(maxSize: number = MAX_BODY_SIZE): MiddlewareHandler {
  const message = `The request body is over the limit of ${maxSize} bytes. Send less in one request.`;
  return bodyLimit({ maxSize, onError: (context) => context.json({ message }, 413) });
}
