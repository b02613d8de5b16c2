import type { Context } from 'hono';
import * as z from 'zod';
import { PagewireError } from '../../core/errors.js';
import { readJsonBody, readTextBody } from '../../http/json-body.js';
import { ChangeTracker } from '../../hub/clients/change-tracker.js';
import type { Hub } from '../../hub/hub.js';
import { resolveOrLog } from '../../hub/unresolved-calls.js';
import { placeAccess } from '../../tools/page/place.js';
import { ACCESS_TOOLS } from '../../tools/page/tools.js';
import type { JsonObject } from '../../util/json.js';
import { invoke, restCallerName, sessionOf } from './invoke.js';
import type { RestOperation } from './operation.js';
import { InvocationResult, OutcomeUnknown, Problem } from './schemas.js';

/** Each tool's operation id, and the end of its path. */
const ROUTES: Record<string, [string, string]> = {
  webmcp_read_page: ['readPage', 'read'],
  webmcp_act: ['actOnPage', 'act'],
  webmcp_navigate: ['navigatePage', 'navigate'],
  webmcp_screenshot: ['takeScreenshot', 'screenshot'],
  webmcp_read_console: ['readConsole', 'console'],
};

/** The hub checks the arguments, as it does a model's. Where there are none, there need be no body. */
async function argumentsOf(context: Context): Promise<JsonObject> {
  return (await readTextBody(context)).trim() ? readJsonBody(context, z.looseObject({})) : {};
}

export function accessOperations(hub: Hub): RestOperation[] {
  return ACCESS_TOOLS.map((tool) => {
    const [id, ending] = ROUTES[tool.name] ?? [tool.name, tool.name];
    const { page: _, ...properties } = tool.inputSchema.properties;
    return {
      id,
      method: 'post',
      path: `/webmcp/pages/{tab_id}/${ending}`,
      tool: { name: tool.name },
      summary: `${tool.description} Needs --page-access ${tool.needs}.`,
      body: { ...tool.inputSchema, properties },
      answers: {
        200: [
          `The call ended. The output is what ${tool.name} answers, and a failed step is an error.`,
          InvocationResult,
        ],
        403: ['The Host or the Origin is not allowed, or policy or a person refused the call.', Problem],
        404: ['There is no such tab.', Problem],
        502: ['The page is busy or could not be reached, or its way of connecting has no page access.', Problem],
        504: ['Time ran out after the call began, or it repeats an abandoned one. Do not retry.', OutcomeUnknown],
      },
      async handle(context) {
        const given = await argumentsOf(context);
        if ('page' in given)
          throw new PagewireError('invalid_input', 'The path names the tab. Leave "page" out of the body.');
        const news = sessionOf(hub, context) ?? new ChangeTracker(hub);
        const { placed: registered, input } = await resolveOrLog(
          hub,
          tool.name,
          given,
          { caller: restCallerName(context) },
          () => placeAccess(hub, tool.name, { ...given, page: hub.page(context.req.param('tab_id') ?? '').id }, news),
        );
        return invoke(hub, context, registered, input, { news });
      },
    };
  });
}
