import { readFile } from 'node:fs/promises';
import type { Context, MiddlewareHandler } from 'hono';
import { secureHeaders } from 'hono/secure-headers';
import * as z from 'zod';
import { tryTool, watchInspection } from '../../check/inspection.js';
import { PagewireError } from '../../core/errors.js';
import { hasToken } from '../../http/access.js';
import { eventStream } from '../../http/event-stream.js';
import { jsonBody } from '../../http/json-body.js';
import type { HttpServer } from '../../http/server.js';
import type { Hub } from '../../hub/hub.js';
import type { Approve } from '../../hub/permissions.js';
import { packageFile } from '../../node/package-file.js';

export interface InspectorOptions {
  hub: Hub;
  /** Where the page is served. */
  paths: string[];
  access: MiddlewareHandler;
  /** Only this token speaks for a person. Agents have another, so that none can allow its own calls. */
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

const Trial = z.object({ ref: z.string(), input: z.unknown() });
const Answer = z.object({ id: z.string(), allow: z.boolean() });

/** The inspector's page, and the routes that only it uses. They are no public API. */
export function mountInspector({ app }: HttpServer, options: InspectorOptions): void {
  const { hub, paths, access, personToken } = options;
  const isPerson = (context: Context): boolean => hasToken(context, personToken);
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
    context.body(await readFile(packageFile('dist/inspector-page.js'), 'utf8'), 200, {
      'content-type': 'text/javascript; charset=utf-8',
      'cache-control': 'no-cache',
    }),
  );
  app.get('/inspector/updates', access, (context) =>
    eventStream(context, (send) => watchInspection(hub, (update) => send('update', update), isPerson(context))),
  );
  app.post('/inspector/calls', access, async (context) => {
    const { ref, input } = await jsonBody(context, Trial);
    // A person who runs a tool has said yes to that, and to nothing more.
    const asPerson: Approve = (question) =>
      (!question.submits && question.dialog === undefined) || hub.consents.ask(question);
    const approve = isPerson(context) ? asPerson : undefined;
    return context.json(await tryTool(hub, ref, input, { signal: context.req.raw.signal, approve }));
  });
  app.post('/inspector/answers', access, async (context) => {
    if (!isPerson(context)) throw new PagewireError('denied', "Only the inspector's own link can answer for a person.");
    const { id, allow } = await jsonBody(context, Answer);
    if (!hub.consents.answer(id, allow)) return context.json({ message: 'That call is no longer waiting.' }, 404);
    return context.body(null, 204);
  });
}
