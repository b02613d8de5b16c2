// What each folder of src/ may import, besides itself, core and util. docs/architecture.md says why.
const SHARED_BY_SOURCES = ['protocol', 'sources/[^/]+\\.ts$'];
const MAY_IMPORT = {
  util: [],
  core: [],
  protocol: [],
  schema: [],
  automation: [],
  http: [],
  hub: ['schema'],
  check: ['hub', 'schema'],
  tools: ['hub', 'automation', 'schema'],
  injected: ['protocol'],
  page: ['protocol', 'injected'],
  'drivers/cdp': ['protocol'],
  'drivers/dom': ['protocol'],
  'sources/browser': [...SHARED_BY_SOURCES, 'drivers/cdp'],
  'sources/document': ['injected'],
  'sources/relay': [...SHARED_BY_SOURCES, 'http'],
  // The extension connects through the relay's port.
  'sources/extension': [...SHARED_BY_SOURCES, 'http', 'drivers/cdp', 'sources/relay'],
  'sources/playground': [...SHARED_BY_SOURCES, 'http', 'drivers/dom'],
  'fronts/mcp': ['hub', 'http'],
  'fronts/rest': ['hub', 'http', 'check'],
  'fronts/agent': ['hub', 'schema', 'check'],
  'fronts/model': ['http', 'fronts/agent/providers'],
  'apps/shared': [],
  'apps/chat': ['apps/shared', 'fronts/agent', 'hub', 'sources/document', 'page', 'injected'],
  'apps/inspector': ['apps/shared', 'check', 'hub', 'schema', 'sources/document', 'injected'],
  'apps/extension': ['apps/shared', 'apps/inspector', 'injected', 'protocol', 'schema'],
  'apps/playground': ['apps/shared', 'page/entries/library', 'drivers/dom', 'injected', 'protocol', 'schema'],
  host: ['fronts', 'sources', 'drivers', 'tools', 'hub', 'http', 'schema', 'protocol'],
  cli: ['host', 'fronts/agent', 'sources', 'tools', 'check', 'hub', 'schema', 'protocol'],
};
const RUNS_IN_BROWSERS =
  'core|util|protocol|schema|hub|check|injected|page|drivers/dom|sources/document|fronts/agent|apps';

const within = (folders) => `^src/(${folders.join('|')})([/.]|$)`;
const rule = (name, from, to) => ({ name, severity: 'error', from, to });

module.exports = {
  forbidden: [
    ...Object.entries(MAY_IMPORT).map(([folder, others]) =>
      rule(
        `imports-of-${folder}`,
        { path: within([folder]) },
        { path: '^src/', pathNot: within([folder, 'core', 'util', ...others]) },
      ),
    ),
    rule('util-knows-only-the-error-class', { path: within(['util']) }, { path: '^src/core/(?!errors\\.ts)' }),
    rule(
      'folder-not-in-the-table',
      { path: '^src/.+/', pathNot: within([...Object.keys(MAY_IMPORT), ...SHARED_BY_SOURCES]) },
      {},
    ),
    rule(
      'no-node-in-browsers',
      // A hub in a page has no remote clients, whose calls these files keep track of.
      {
        path: within([RUNS_IN_BROWSERS]),
        pathNot: within(['util/node', 'hub/clients/(call-history|remote-sessions)']),
      },
      { dependencyTypes: ['core'] },
    ),
    rule('mcp-only-in-its-front', { pathNot: within(['fronts/mcp']) }, { path: '@modelcontextprotocol/' }),
    rule('pdf-library-only-in-its-worker', { pathNot: within(['drivers/cdp/pdf/worker']) }, { path: 'unpdf' }),
    rule(
      'pdf-worker-is-a-bundle-of-its-own',
      { pathNot: within(['drivers/cdp/pdf/worker']) },
      { path: within(['drivers/cdp/pdf/worker']), pathNot: 'messages\\.ts$' },
    ),
    rule('automation-knows-no-protocol', { path: within(['automation', 'hub']) }, { path: 'devtools-protocol' }),
    rule('no-circles', {}, { circular: true }),
  ],
  options: { doNotFollow: { path: 'node_modules' }, tsPreCompilationDeps: true },
};
