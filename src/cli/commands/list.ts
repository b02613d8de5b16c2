import { MAX_LISTED_ADDRESS_LENGTH } from '../../core/page.js';
import { isConsequential } from '../../core/tool.js';
import { toolListHints } from '../../hub/hints.js';
import type { RegisteredTool } from '../../hub/page-registry.js';
import { BUILT_IN_PREFIX } from '../../hub/policy.js';
import { toPortableSchema } from '../../schema/portable.js';
import type { JsonObject } from '../../util/json.js';
import { truncate } from '../../util/text.js';
import { EXIT_CODES } from '../exit.js';
import type { BrowserFlags } from '../flags/browser.js';
import { openOnePage, waitForTools, withPageAccessAllowed } from '../start.js';
import { print, printJson, warn } from '../terminal.js';

/** The flags of `pagewire list`, which other commands that wait for a page's tools share. */
export interface ListFlags extends BrowserFlags {
  json?: boolean;
  wait?: number;
}

/** `pagewire list`: opens a page, and prints its tools. Returns the exit code. */
export async function list(url: string, flags: ListFlags): Promise<number> {
  const { hub, page } = await openOnePage(url, withPageAccessAllowed(flags));
  const hasTools = (): boolean => hub.tools(page).length > 0;
  await waitForTools(hub, flags, () => flags.wait === undefined && hasTools());

  const tools = hub.tools(page);
  if (flags.json) {
    printJson(
      tools.map(({ tool: { mirrored, hintsLost, ...tool }, listedName, frame, siteTool }) => ({
        ...tool,
        name: callableName(tools, tool.name, listedName),
        url: truncate(frame.url, MAX_LISTED_ADDRESS_LENGTH),
        siteTool: siteTool?.kind,
      })),
    );
  } else {
    print(`${tools.length || 'No'} ${tools.length === 1 ? 'tool' : 'tools'} on ${page.url}`);
    for (const registered of tools)
      print(`\n${describe(registered, callableName(tools, registered.tool.name, registered.listedName))}`);
  }
  for (const hint of toolListHints(hub, page)) warn(hint);
  return EXIT_CODES.ok;
}

/**
 * People know a tool by the page's name for it. They need the listed name only where `pagewire call` could take that for
 * another tool of the page, or for a built-in one.
 */
function callableName(tools: readonly RegisteredTool[], name: string, listedName: string): string {
  if (name === listedName) return name;
  const isAmbiguous =
    name.startsWith(BUILT_IN_PREFIX) ||
    tools.some((other) => other.listedName !== listedName && [other.tool.name, other.listedName].includes(name));
  return isAmbiguous ? listedName : name;
}

function describe({ tool, frame, siteTool }: RegisteredTool, name: string): string {
  const { readOnlyHint, autosubmit } = tool.annotations ?? {};
  const marks = [
    siteTool?.kind,
    tool.via !== 'native' && tool.via,
    readOnlyHint && 'read-only',
    isConsequential(tool) && 'consequential',
    autosubmit === false && 'a person submits it',
    frame.id && `in frame ${truncate(frame.url, MAX_LISTED_ADDRESS_LENGTH)}`,
  ].filter(Boolean);
  const { withAllRules: schema, restoreNames } = toPortableSchema(tool.inputSchema);
  const fields = Object.entries(schema.properties as Record<string, JsonObject>).map(([alias, field]) => {
    const [key] = Object.keys(restoreNames({ [alias]: null }));
    const optional = (schema.required as string[] | undefined)?.includes(alias) ? '' : '?';
    const type =
      (field.enum as unknown[] | undefined)?.map((choice) => JSON.stringify(choice)) ?? [field.type ?? 'any'].flat();
    return `  ${key}${optional}: ${type.join(' | ')}${field.description ? `  ${field.description}` : ''}`;
  });
  // Everything after the first line is indented, so that a description can't pose as another tool.
  return [`${name}${marks.length ? `  (${marks.join(', ')})` : ''}`, tool.description, ...fields]
    .filter(Boolean)
    .join('\n')
    .replaceAll('\n', '\n  ');
}
