import type { Context } from 'hono';
import { PagewireError } from '../../core/errors.js';
import type { CustomToolRegistry } from '../../core/site-tools.js';
import { readJsonBody } from '../../http/json-body.js';
import type { Hub } from '../../hub/hub.js';
import { customToolsBody } from './bodies.js';
import type { RestOperation } from './operation.js';
import { CustomTools, CustomToolsToAdd, Problem } from './schemas.js';

const PATH = '/webmcp/custom-tools';
const REFUSED: RestOperation['answers'] = {
  403: ['The Host or the Origin is not allowed, or the server was started without --allow-custom-tools.', Problem],
};

/** Whether a request adds custom tools, and so may have a larger body than any other. */
export function isCustomToolUpload({ req }: Context): boolean {
  return req.method === 'POST' && req.path.endsWith(PATH);
}

/** The REST routes that list, add and remove custom tools. Without `mayChange`, adding and removing are refused. */
export function customToolsOperations({ siteTools }: Hub, mayChange: boolean): RestOperation[] {
  const catalogue = siteTools?.custom;
  function toChange(why: string): CustomToolRegistry {
    if (catalogue && mayChange) return catalogue;
    throw new PagewireError('denied', `${why}, so the user has to start the server with --allow-custom-tools.`);
  }

  return [
    {
      id: 'listCustomTools',
      method: 'get',
      path: PATH,
      summary: 'List the custom tools, posted and from --site-tools, whether or not a page matches them.',
      answers: { 200: ['The tools, sorted by id.', CustomTools] },
      async handle(context) {
        siteTools?.refresh();
        const tools = (await catalogue?.list()) ?? [];
        return context.json(customToolsBody(tools.toSorted((a, b) => (a.id < b.id ? -1 : 1))));
      },
    },
    {
      id: 'addCustomTools',
      method: 'post',
      path: PATH,
      summary: 'Add a batch of custom tools, all or none, until the server ends. Needs --allow-custom-tools.',
      answers: {
        201: ['The tools that were added.', CustomTools],
        400: ['The body, the source or a definition is not valid.', Problem],
        ...REFUSED,
        409: ['The namespace already has a tool of that name.', Problem],
        429: ['The posted tools are too large together.', Problem],
      },
      body: CustomToolsToAdd,
      async handle(context) {
        const allowed = toChange('A custom tool is code that can use the whole browser');
        const {
          namespace,
          source,
          force_overwrite_namespace: replaces,
        } = await readJsonBody(context, CustomToolsToAdd);
        siteTools?.refresh();
        const result = await allowed.add({ namespace, source, replaces });
        if ('added' in result) return context.json(customToolsBody(result.added), 201);
        const fix = 'Delete it first, or set force_overwrite_namespace';
        return context.json({ message: `custom tool already exists: ${namespace}/${result.taken}. ${fix}.` }, 409);
      },
    },
    {
      id: 'removeCustomTool',
      method: 'delete',
      path: `${PATH}/{id}`,
      parameters: { id: { type: 'string', pattern: '^ct_[a-z][a-z0-9]{23}$' } },
      summary: 'Remove a custom tool. Its calls go on, and its file stays. Needs --allow-custom-tools.',
      answers: { 204: ['It is removed.'], ...REFUSED, 404: ['There is no such tool.', Problem] },
      handle(context) {
        const id = context.req.param('id') ?? '';
        if (!catalogue?.has(id)) return context.json({ message: 'custom WebMCP tool not found' }, 404);
        toChange("This tool is from the user's folder").remove(id);
        return context.body(null, 204);
      },
    },
  ];
}
