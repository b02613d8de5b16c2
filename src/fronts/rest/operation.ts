import type { Context, MiddlewareHandler } from 'hono';
import * as z from 'zod';
import { PagewireError } from '../../core/errors.js';
import { VERSION } from '../../core/version.js';
import { readJsonBody, readTextBody } from '../../http/json-body.js';
import type { JsonObject } from '../../util/json.js';
import { describeUnknownKey } from '../../util/unknown-key.js';
import * as schemas from './schemas.js';

type Answer = [description: string, schema?: z.ZodType, mediaType?: string];

/** One route of the REST API. The same entry serves it, validates its body and describes it in the OpenAPI document. */
export interface RestOperation {
  id: string;
  method: 'get' | 'post' | 'delete';
  /** With parameters in braces. */
  path: string;
  /** The JSON Schemas of the query's parameters, and of those in the path that are not numeric ids. */
  parameters?: Record<string, JsonObject>;
  summary: string;
  /** Set where the route calls a tool. Without `name`, the body says which. */
  tool?: { name?: string };
  /** One of the named schemas, or a JSON Schema that the handler has checked elsewhere. */
  body?: z.ZodType | JsonObject;
  answers: Record<number, Answer>;
  handle(context: Context): Response | Promise<Response>;
}

/** The `body` and `handle` of an operation whose handler gets its JSON body validated. */
export function withBody<Schema extends z.ZodType>(
  body: Schema,
  handle: (context: Context, body: z.output<Schema>) => Promise<Response>,
): Pick<RestOperation, 'body' | 'handle'> {
  return { body, handle: async (context) => handle(context, await readJsonBody(context, body)) };
}

/** Refuses a query parameter or a body that the route would not read. */
export function refuseUnknownInput({ path, parameters = {}, body, method }: RestOperation): MiddlewareHandler {
  const known = Object.keys(parameters).filter((name) => !path.includes(`{${name}}`));
  return async (context, next) => {
    const unknown = describeUnknownKey([...new URL(context.req.url).searchParams.keys()], known, 'the query string');
    if (unknown) throw new PagewireError('invalid_input', unknown);
    // Some clients send an empty object where they have no body.
    if (!body && method !== 'get' && !/^\s*(\{\s*\}|null)?\s*$/.test(await readTextBody(context)))
      throw new PagewireError('invalid_input', 'This route takes no body. Leave it out.');
    await next();
  };
}

/** Whether a route requires the bearer token. */
export function needsToken({ path }: RestOperation): boolean {
  return path.startsWith('/webmcp/');
}

/** The OpenAPI 3.1 document, derived from the operations and their schemas. */
export function openApiDocument(operations: RestOperation[]): object {
  const registry = z.registry<{ id: string }>();
  for (const [id, schema] of Object.entries(schemas)) if (schema instanceof z.ZodType) registry.add(schema, { id });
  const uri = (id?: string): string => `#/components/schemas/${id}`;
  const named = Object.entries(z.toJSONSchema(registry, { uri, io: 'input' }).schemas);
  const content = (schema: z.ZodType, mediaType = 'application/json'): object => ({
    [mediaType]: { schema: { $ref: uri(registry.get(schema)?.id) } },
  });
  const requestBodyOf = (body: z.ZodType | JsonObject): object =>
    body instanceof z.ZodType
      ? { required: true, content: content(body) }
      : { required: 'required' in body, content: { 'application/json': { schema: body } } };

  const paths: Record<string, object> = {};
  for (const operation of operations) {
    const { id, method, path, summary, body } = operation;
    const responses = Object.entries({ ...commonAnswers(operation), ...operation.answers }).map(
      ([status, [description, schema, type]]) => [status, { description, content: schema && content(schema, type) }],
    );
    paths[path] = {
      ...paths[path],
      [method]: {
        operationId: id,
        summary,
        security: needsToken(operation) ? [{ token: [] }] : [],
        parameters: parametersOf(operation),
        requestBody: body && requestBodyOf(body),
        responses: Object.fromEntries(responses),
      },
    };
  }
  return {
    openapi: '3.1.0',
    info: { title: 'pagewire', version: VERSION },
    paths,
    components: {
      securitySchemes: { token: { type: 'http', scheme: 'bearer' } },
      schemas: Object.fromEntries(named.map(([id, { $schema, $id, ...schema }]) => [id, schema])),
    },
  };
}

function parametersOf({ path, parameters }: RestOperation): object[] {
  const ids = [...path.matchAll(/\{(\w+)\}/g)].map(([, name]) => [name, { type: 'integer', minimum: 1 }]);
  return Object.entries({ ...Object.fromEntries(ids), ...parameters }).map(([name, schema]) => {
    const required = path.includes(`{${name}}`);
    return { name, in: required ? 'path' : 'query', required, schema };
  });
}

function commonAnswers(operation: RestOperation): RestOperation['answers'] {
  const { Problem } = schemas;
  const answers: RestOperation['answers'] = { 403: ['The Host or the Origin is not allowed.', Problem] };
  if (needsToken(operation)) {
    answers[400] = ['The query string has a key that the route does not take.', Problem];
    answers[401] = ['The token is missing or wrong.', Problem];
  }
  if (operation.body) {
    answers[400] = ['The body or the query string is not valid.', Problem];
    answers[413] = ['The body is too large.', Problem];
  }
  return answers;
}
