// What the playground's tab and pagewire have agreed on.
const PLAYGROUND_TERMS = ['paths', 'addons', 'versions', 'server', 'backstage', 'tools/definitions'].map(
  (name) => `wordpress/${name}`,
);
// What each folder of src/ may import, besides itself and core. docs/architecture.md says why.
const MAY_IMPORT = {
  core: [],
  wire: [],
  schema: [],
  node: [],
  http: [],
  recipe: ['schema'],
  hub: ['schema', 'recipe'],
  check: ['schema', 'hub', 'fronts/agent'],
  page: ['wire'],
  'sources/cdp': ['wire', 'node'],
  'sources/relay': ['wire', 'node', 'http'],
  'sources/extension': ['wire', 'node', 'http', 'sources/relay', 'sources/cdp'],
  'sources/site-tools': ['schema', 'recipe', 'node'],
  'sources/document': ['page'],
  'sources/wordpress': ['node', 'http', ...PLAYGROUND_TERMS, 'wordpress/sites/archive', 'wordpress/sites/zip'],
  'fronts/mcp': ['hub', 'http'],
  'fronts/rest': ['hub', 'node', 'http', 'check'],
  'fronts/agent': ['hub', 'schema'],
  'fronts/model': ['http', 'fronts/agent/providers'],
  ui: ['hub', 'check', 'schema', 'page', 'fronts/agent', 'sources/document'],
  wordpress: [
    'page/entries/library',
    'page/entries/logged-values',
    'page/access',
    'wire/access',
    'schema',
    'ui/repeats',
  ],
  extension: ['wire', 'page', 'ui', 'hub/consents'],
  host: ['hub', 'schema', 'node', 'http', 'sources', 'fronts', ...PLAYGROUND_TERMS],
  cli: ['host', 'hub', 'check', 'schema', 'node', 'fronts/agent'],
};
const RUNS_IN_BROWSERS = 'core|wire|schema|recipe|hub|check|page|sources/document|fronts/agent|ui|wordpress|extension';

const within = (folders) => `^src/(${folders.join('|')})[/.]`;
const rule = (name, from, to) => ({ name, severity: 'error', from, to });

module.exports = {
  forbidden: [
    ...Object.entries(MAY_IMPORT).map(([folder, others]) =>
      rule(
        `imports-of-${folder}`,
        { path: within([folder]) },
        { path: '^src/', pathNot: within([folder, 'core', ...others]) },
      ),
    ),
    rule('folder-not-in-the-table', { path: '^src/.+/', pathNot: within(Object.keys(MAY_IMPORT)) }, {}),
    rule(
      'no-node-in-browsers',
      // A hub in a page has no clients of its own.
      { path: within([RUNS_IN_BROWSERS]), pathNot: within(['hub/clients']) },
      { dependencyTypes: ['core'] },
    ),
    rule('mcp-only-in-its-front', { pathNot: within(['fronts/mcp']) }, { path: '@modelcontextprotocol/' }),
    rule('no-circles', {}, { circular: true }),
  ],
  options: { doNotFollow: { path: 'node_modules' }, tsPreCompilationDeps: true },
};
