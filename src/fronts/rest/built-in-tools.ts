// A route for each built-in tool, derived from its definition.
import type { Context } from 'hono';
import * as z from 'zod';
import { PagewireError } from '../../core/errors.js';
import { parseJsonBody, readTextBody } from '../../http/json-body.js';
import type { Hub, ToolDefinition } from '../../hub/hub.js';
import { BUILT_IN_PREFIX } from '../../hub/policy.js';
import { builtInsOf } from '../../hub/resolve-call.js';
import { resolveOrLog } from '../../hub/unresolved-calls.js';
import type { JsonObject } from '../../util/json.js';
import { invoke } from './invoke.js';
import type { RestOperation } from './operation.js';
import { InvocationResult, OutcomeUnknown, Problem } from './schemas.js';
import { restCallerName, restSessionOf } from './sessions.js';

const TAB_ANSWERS: RestOperation['answers'] = {
  404: ['There is no such tab.', Problem],
  502: ['The page is busy or could not be reached, or its way of connecting has no page access.', Problem],
};

/** `POST /webmcp/pages/{tab_id}/<path>` for each tool that works in a tab, and `POST /webmcp/<path>` for the others. */
export function builtInOperations(hub: Hub): RestOperation[] {
  return builtInsOf(hub, 'rest').map((definition) => {
    const { name, description, inputSchema, needs, needsDebug, route = defaultRoute(definition) } = definition;
    const isInTab = definition.scope === 'tab';
    return {
      id: route.id,
      method: 'post',
      path: isInTab ? `/webmcp/pages/{tab_id}/${route.path}` : `/webmcp/${route.path}`,
      tool: { name },
      summary: needs ? `${description} Needs --page-access ${needsDebug ? 'debug' : needs}.` : description,
      body: isInTab ? schemaWithoutPage(definition) : inputSchema,
      answers: {
        200: [`The call ended. The output is what ${name} answers, and a failed step is an error.`, InvocationResult],
        403: ['The Host or the Origin is not allowed, or policy or a person refused the call.', Problem],
        ...(isInTab && TAB_ANSWERS),
        504: ['Time ran out after the call began, or it repeats an abandoned one. Do not retry.', OutcomeUnknown],
      },
      async handle(context) {
        const input = await readArguments(context);
        if (isInTab && 'page' in input)
          throw new PagewireError('invalid_input', 'The path names the tab. Leave "page" out of the body.');
        const session = restSessionOf(hub, context);
        const call = await resolveOrLog(hub, name, input, { caller: restCallerName(context) }, () => {
          const page = isInTab ? hub.page(context.req.param('tab_id') ?? '').id : undefined;
          return definition.prepare({ hub, session, input, page });
        });
        return invoke(context, session, call);
      },
    };
  });
}

/** The input schema of a tool that works in a tab, for a route that names the tab apart from the arguments. */
export function schemaWithoutPage({ inputSchema }: ToolDefinition): ToolDefinition['inputSchema'] {
  const { page: _, ...properties } = inputSchema.properties ?? {};
  return { ...inputSchema, properties };
}

/** `webmcp_page_title` gets the operation id `pageTitle` and the path `page-title`. */
function defaultRoute({ name }: ToolDefinition): NonNullable<ToolDefinition['route']> {
  const words = name.replace(BUILT_IN_PREFIX, '');
  return {
    id: words.replace(/_(.)/g, (_, initial: string) => initial.toUpperCase()),
    path: words.replaceAll('_', '-'),
  };
}

/** The tool validates its arguments, as it does a model's. A call without arguments needs no body. */
async function readArguments(context: Context): Promise<JsonObject> {
  const text = await readTextBody(context);
  return text.trim() ? parseJsonBody(text, z.looseObject({})).data : {};
}
