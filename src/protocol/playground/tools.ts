// The definitions of the playground's tools, which pagewire and the tab share. Names, arguments and results match
// @wp-playground/mcp.
import { PagewireError } from '../../core/errors.js';
import type { Annotations, Tool } from '../../core/tool.js';
import type { JsonObject } from '../../util/json.js';

/** The prefix of the playground's own tools, which no plugin's tool may have. */
export const PLAYGROUND_TOOL_PREFIX = 'playground_';

const READS: Annotations = { readOnlyHint: true, destructiveHint: false, openWorldHint: false };
const CHANGES: Annotations = { readOnlyHint: false, destructiveHint: false, openWorldHint: false };
const DESTROYS: Annotations = { ...CHANGES, destructiveHint: true };

const text = (description: string): JsonObject => ({ type: 'string', description });
const oneOf = (choices: string[], description: string): JsonObject => ({ ...text(description), enum: choices });
const siteId = text('From playground_list_sites. Not needed while there is one site.');
const path = text('An absolute path. WordPress is in /wordpress.');

function tool(
  title: string,
  annotations: Annotations,
  description: string,
  /** The required arguments. `siteId` may be among them, and is optional all the same. */
  required: JsonObject = {},
  optional: JsonObject = {},
): Omit<Tool, 'name'> {
  const names = Object.keys(required).filter((name) => name !== 'siteId');
  const inputSchema = { type: 'object', properties: { ...required, ...optional }, required: names };
  return { title, description, annotations, inputSchema };
}

const DEFINITIONS = {
  list_sites: tool(
    'List sites',
    READS,
    'Lists the WordPress sites, with the siteId that the other playground tools take. A site whose storage is "temporary" ends with its tab.',
  ),
  get_website_url: tool(
    'Get the playground URL',
    READS,
    'Gives the URL at which a person opens this playground. Ask anew for each browser.',
  ),
  create_site: tool(
    'Create a site',
    CHANGES,
    'Starts a fresh, temporary WordPress site and shows it in the tab. The other sites go on running.',
    {},
    { name: text('Its name in the list of sites.') },
  ),
  open_site_in_new_tab: tool('Open a site in a new tab', CHANGES, 'Shows a site in one more browser tab.', { siteId }),
  rename_site: tool('Rename a site', CHANGES, "Changes a site's name in the list of sites.", {
    siteId,
    newName: text('The new name.'),
  }),
  save_in_browser: tool(
    'Save a site',
    { ...CHANGES, idempotentHint: true },
    "Keeps a site in the browser's storage, across reloads and restarts. From then on every change is saved by itself.",
    { siteId },
  ),
  execute_php: tool(
    'Run PHP',
    DESTROYS,
    `Runs PHP and gives its output (text), its warnings and errors (errors) and its exitCode. For WordPress's functions, begin with <?php require '/wordpress/wp-load.php'; no user is logged in. A run that passes the time limit is stopped and undone.`,
    { siteId, code: text('PHP code, beginning with <?php') },
  ),
  request: tool(
    'Send an HTTP request',
    CHANGES,
    'Sends an HTTP request to the site as the logged-in admin, without changing what the tab shows. REST requests (/wp-json/) get their nonce. Redirects are followed, and then the result has the final url. To read a page or fill in its forms, set format to "markdown": it is far shorter than the HTML.',
    { siteId, url: text('A path, such as /wp-json/wp/v2/posts?_fields=id,title') },
    {
      method: text('GET by default.'),
      headers: {
        type: 'object',
        additionalProperties: true,
        description: 'Names and values. A Cookie header replaces the admin\'s cookies: "" asks as a visitor.',
      },
      body: { anyOf: [{ type: 'string' }, { type: 'object' }], description: 'An object is sent as JSON.' },
      format: oneOf(['raw', 'markdown'], '"markdown" gives the readable content of an HTML page.'),
      redirect: oneOf(['follow', 'manual'], '"manual" gives the redirect itself.'),
    },
  ),
  navigate: tool(
    'Go to a page',
    CHANGES,
    "Shows a page of the site in the tab, and gives the path where it ended up. See it with webmcp_read_page. The site's abilities, and the WebMCP tools that the page's plugins register with document.modelContext.registerTool(), become tools of yours until it is left.",
    { siteId, path: text('Such as /wp-admin/') },
  ),
  get_current_url: tool('Get the current URL', READS, 'Gives the path of the page that the tab shows.', { siteId }),
  get_site_info: tool(
    'Describe a site',
    READS,
    'Gives the current path, the document root, the site URL, and the versions of WordPress and PHP.',
    { siteId },
  ),
  list_emails: tool(
    'List sent emails',
    READS,
    'Lists the emails that the site has sent since it was opened, oldest first. None is delivered.',
    { siteId },
  ),
  read_logs: tool(
    "Read PHP's log",
    READS,
    "Gives PHP's notices, warnings and fatal errors since the site was opened, with file, line and request, and what code wrote with error_log().",
    { siteId },
    { after: { type: 'integer', minimum: 0, description: 'The "next" of an earlier answer, for only what is new.' } },
  ),
  deactivate_plugins: tool(
    'Turn plugins off',
    { ...CHANGES, idempotentHint: true },
    "Turns off all plugins, or one, without running any plugin's code. For a site that a fatal error has broken.",
    { siteId },
    { plugin: text("Only this one: its folder's name.") },
  ),
  export: tool(
    'Export to the disk',
    DESTROYS,
    'Writes a plugin, a theme or, with neither, the whole site into the folder that the user named with --exports.',
    { siteId },
    {
      plugin: text("Its folder's name."),
      theme: text("Its folder's name."),
      name: text('What to call it there, by default its own name. With .zip at the end it is a zip, else a folder.'),
      replace: { type: 'boolean', description: 'Replaces what has that name.' },
    },
  ),
  import: tool(
    'Import from the disk',
    DESTROYS,
    'Reads a folder or a zip from the folder that the user named with --exports. A site becomes a new, saved one. A plugin or a theme replaces its namesake in the site, and is activated.',
    { siteId, name: text('Its name in that folder.') },
  ),
  read_file: tool(
    'Read a file',
    READS,
    'Gives the contents of a file. One that is not UTF-8 comes as base64, and the result then has encoding "base64".',
    { siteId, path },
    { encoding: oneOf(['utf8', 'base64'], '"base64" gives any file as base64.') },
  ),
  write_file: tool(
    'Write a file',
    DESTROYS,
    'Creates a file, or replaces all of it. Its directory must exist: see playground_mkdir.',
    { siteId, path, contents: text('Text, or base64 for a binary file.') },
    { encoding: oneOf(['utf8', 'base64'], 'How contents is written; utf8 by default.') },
  ),
  list_files: tool('List a directory', READS, 'Gives the names directly within a directory.', { siteId, path }),
  mkdir: tool(
    'Create a directory',
    { ...CHANGES, idempotentHint: true },
    'Creates a directory, and those above it that are missing.',
    { siteId, path },
  ),
  delete_file: tool('Delete a file', DESTROYS, 'Deletes a file for good.', { siteId, path }),
  delete_directory: tool(
    'Delete a directory',
    DESTROYS,
    'Deletes a directory for good. It must be empty unless recursive is true.',
    { siteId, path },
    { recursive: { type: 'boolean', description: 'Deletes everything in it too.' } },
  ),
  file_exists: tool('Check a path', READS, 'Says whether a file or directory exists.', { siteId, path }),
};

/** The name of a playground tool, without its prefix. */
export type PlaygroundCommand = keyof typeof DEFINITIONS;

/** The commands that need the user's disk, and so run in pagewire's process and not in a tab. */
export type DiskCommand = 'export' | 'import';

/** Whether a playground command reads or writes the user's disk, and so is run by pagewire and not by a tab. */
export function isDiskCommand(command: PlaygroundCommand): command is DiskCommand {
  return command === 'export' || command === 'import';
}

const LEGACY_NAMES: Record<string, PlaygroundCommand> = {
  open_site: 'open_site_in_new_tab',
  save_site: 'save_in_browser',
};

/** All of the playground's tools as agents see them, including two under their earlier names. */
export const PLAYGROUND_TOOLS: readonly Tool[] = [
  ...Object.entries(DEFINITIONS).map(([command, definition]) => ({
    name: PLAYGROUND_TOOL_PREFIX + command,
    ...definition,
  })),
  ...Object.entries(LEGACY_NAMES).map(([earlier, command]) => ({
    ...DEFINITIONS[command],
    name: PLAYGROUND_TOOL_PREFIX + earlier,
    description: `The earlier name of ${PLAYGROUND_TOOL_PREFIX}${command}.`,
  })),
];

/** The command that runs one of `PLAYGROUND_TOOLS`, by the tool's current or earlier name. */
export function commandOf(toolName: string): PlaygroundCommand {
  const name = toolName.slice(PLAYGROUND_TOOL_PREFIX.length);
  return LEGACY_NAMES[name] ?? (name as PlaygroundCommand);
}

/** One site in the result of playground_list_sites. */
export interface ListedSite {
  siteId: string;
  name: string;
  storage: string;
  isActive: boolean;
  url: string;
}

/** The result of playground_list_sites. */
export interface SiteList {
  connectedTabs: number;
  sites: ListedSite[];
  message?: string;
}

/** The id of the only site, for a call that names none. Throws if there are several, or none. */
export function requireSingleSite({ sites, message }: SiteList): string {
  if (sites.length === 1) return (sites[0] as ListedSite).siteId;
  const choices = sites.map(({ siteId: id, name }) => `${id} (${JSON.stringify(name)})`).join(', ');
  const cause = sites.length ? `There are ${sites.length} sites, so give a siteId: ${choices}.` : message;
  throw new PagewireError('invalid_input', `The tool was not called. ${cause}`);
}
