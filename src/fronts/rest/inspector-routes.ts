import { readFile } from 'node:fs/promises';
import type { Context, MiddlewareHandler } from 'hono';
import { secureHeaders } from 'hono/secure-headers';
import * as z from 'zod';
import {
  callFromInspector,
  callToolByRef,
  type FormTool,
  type FormToolName,
  type InspectorCallOptions,
  PAGE_VIEW_FORM_TOOLS,
  PAGE_VIEW_TOOLS,
  type PageAccessState,
  type PageViewAction,
  type PageViewAnswer,
  watchInspection,
} from '../../check/inspection.js';
import { PagewireError } from '../../core/errors.js';
import { type Frame, frameAddress } from '../../core/frame.js';
import type { Page } from '../../core/page.js';
import { allowsSite } from '../../core/url-policy.js';
import { streamEvents } from '../../http/event-stream.js';
import { hasToken } from '../../http/guards.js';
import { readJsonBody } from '../../http/json-body.js';
import type { HttpServer } from '../../http/server.js';
import { tabDebuggingDenial } from '../../hub/debugging.js';
import type { Hub } from '../../hub/hub.js';
import type { ApprovalHandler } from '../../hub/permissions.js';
import { DEBUG_FLAG, findFlagBlockingBuiltIn } from '../../hub/policy.js';
import { builtInNamed } from '../../hub/resolve-call.js';
import { packageFilePath } from '../../util/node/package-file.js';
import { schemaWithoutPage } from './built-in-tools.js';

/** What `mountInspector` needs to serve the inspector. */
export interface InspectorOptions {
  hub: Hub;
  /** Where the page is served. */
  paths: string[];
  access: MiddlewareHandler;
  /** The only token that may approve calls. Agents have another, so that none can approve its own. */
  personToken: string;
}

const PAGE = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<title>pagewire inspector</title>
<link rel="icon" href="data:,">
<script src="/inspector.js" defer></script>
<body><pagewire-inspector></pagewire-inspector></body>
</html>
`;

const ToolCallRequest = z.object({ ref: z.string(), input: z.unknown() });
const PageAccessRequest = z.object({
  use: z.enum(Object.keys(PAGE_VIEW_TOOLS) as PageViewAction[]),
  page: z.int(),
  offset: z.int().optional(),
});
const FormCallRequest = z.object({ name: z.enum(PAGE_VIEW_FORM_TOOLS), page: z.int(), input: z.unknown() });
const Answer = z.object({ id: z.string(), allow: z.boolean() });

const arrivals = new WeakMap<Page, { top: Frame | undefined; url: string; at: number }>();

/** Adds the inspector's page to a server, with the routes that only it uses. They are no public API. */
export function mountInspector({ app }: HttpServer, options: InspectorOptions): void {
  const { hub, paths, access, personToken } = options;
  const isPerson = (context: Context): boolean => hasToken(context, personToken);
  // A person who runs a tool has approved that call, but not the submission of its form or the answer to a dialog.
  const asPerson: ApprovalHandler = (question) =>
    (!question.submits && question.dialog === undefined) || hub.consents.ask(question);
  const optionsOf = (context: Context): InspectorCallOptions => ({
    signal: context.req.raw.signal,
    approve: isPerson(context) ? asPerson : undefined,
  });
  const headers = secureHeaders({
    strictTransportSecurity: false,
    contentSecurityPolicy: {
      defaultSrc: ["'none'"],
      scriptSrc: ["'self'"],
      connectSrc: ["'self'"],
      imgSrc: ['data:'],
      mediaSrc: ['data:'],
      formAction: ["'none'"],
      frameAncestors: ["'none'"],
    },
  });

  app.on('get', paths, headers, (context) => context.html(PAGE));
  app.get('/inspector.js', async (context) =>
    context.body(await readFile(packageFilePath('dist/inspector-page.js'), 'utf8'), 200, {
      'content-type': 'text/javascript; charset=utf-8',
      'cache-control': 'no-cache',
    }),
  );
  app.get('/inspector/updates', access, (context) =>
    streamEvents(context, (send) =>
      watchInspection(hub, (update) => send('update', JSON.stringify(update)), {
        isPerson: isPerson(context),
        accessOf: (page) => accessOf(hub, page),
        formTools: PAGE_VIEW_FORM_TOOLS.map((name) => describeFormTool(hub, name)),
      }),
    ),
  );
  app.post('/inspector/calls', access, async (context) => {
    const { ref, input } = await readJsonBody(context, ToolCallRequest);
    return context.json(await callToolByRef(hub, ref, input, optionsOf(context)));
  });
  app.post('/inspector/access', access, async (context) =>
    context.json(await tryAccess(hub, await readJsonBody(context, PageAccessRequest), optionsOf(context))),
  );
  app.post('/inspector/form-calls', access, async (context) => {
    const { name, page, input } = await readJsonBody(context, FormCallRequest);
    return context.json(
      await callFromInspector(hub, name, input, optionsOf(context), (session) =>
        builtInNamed(hub, name).prepare({ hub, session, input, page }),
      ),
    );
  });
  app.post('/inspector/answers', access, async (context) => {
    if (!isPerson(context)) throw new PagewireError('denied', "Only the inspector's own link can answer for a person.");
    const { id, allow } = await readJsonBody(context, Answer);
    if (!hub.consents.answer(id, allow)) return context.json({ message: 'That call is no longer waiting.' }, 404);
    return context.body(null, 204);
  });
}

async function tryAccess(
  hub: Hub,
  { use, page, offset }: z.output<typeof PageAccessRequest>,
  options: InspectorCallOptions,
): Promise<PageViewAnswer> {
  // Updates are batched. An arrival that they noticed only later would seem to be newer than this answer.
  for (const each of hub.pages()) arrivalTimeOf(hub, each);
  const askedAt = Date.now();
  const input = use === 'reload' ? { page, to: 'reload' } : { page, ...(offset && { offset }) };
  const name = PAGE_VIEW_TOOLS[use];
  return {
    askedAt,
    result: await callFromInspector(hub, name, input, options, (session) =>
      builtInNamed(hub, name).prepare({ hub, session, input }),
    ),
  };
}

function accessOf(hub: Hub, page: Page): PageAccessState | undefined {
  if (page.kind === 'built-in') return undefined;
  const { registry, policy } = hub;
  const top = registry.topFrame(page);
  // A tab is listed for the tools of an allowed frame, even where its own site is not allowed.
  const siteRule = allowsSite(policy, top ? frameAddress(top) : page.url) ? undefined : '--allow-site';
  const rules = Object.entries(PAGE_VIEW_TOOLS).map(([use, name]) => [
    use,
    findFlagBlockingBuiltIn(policy, builtInNamed(hub, name)) ?? siteRule,
  ]);
  return {
    isConnected: Boolean(page.withDriver),
    hiddenBy: Object.fromEntries(rules),
    refusals: Object.fromEntries(PAGE_VIEW_FORM_TOOLS.map((name) => [name, refusalOf(hub, page, name)])),
    arrivedAt: arrivalTimeOf(hub, page),
  };
}

function describeFormTool(hub: Hub, name: FormToolName): FormTool {
  const definition = builtInNamed(hub, name);
  return {
    name,
    title: definition.title,
    description: definition.description,
    inputSchema: schemaWithoutPage(definition),
  };
}

function refusalOf(hub: Hub, page: Page, name: FormToolName): string | undefined {
  const definition = builtInNamed(hub, name);
  const flag = findFlagBlockingBuiltIn(hub.policy, definition);
  if (flag === DEBUG_FLAG) return `Start pagewire with ${flag} to allow this tool.`;
  if (flag) return `This tool is withheld by ${flag}, from agents and from the inspector.`;
  return definition.needsDebug ? tabDebuggingDenial(hub, page)?.message : undefined;
}

/** When the tab was first seen with its present document and address. */
function arrivalTimeOf({ registry }: Hub, page: Page): number {
  const [last, top] = [arrivals.get(page), registry.topFrame(page)];
  const at = last && last.top === top && last.url === page.url ? last.at : Date.now();
  arrivals.set(page, { top, url: page.url, at });
  return at;
}
