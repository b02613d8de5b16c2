import { text as readText } from 'node:stream/consumers';
import { messageOf, PagewireError } from '../../core/errors.js';
import { type Content, toResult } from '../../hub/content.js';
import { hintsFor } from '../../hub/hints.js';
import { EXIT } from '../exit.js';
import { openOnePage, waitForTools } from '../start.js';
import { print, printJson, warn } from '../terminal.js';
import type { ListFlags } from './list.js';

export async function call(url: string, name: string, json: string | undefined, flags: ListFlags): Promise<number> {
  const input = parseInput(json === '-' ? await readText(process.stdin) : (json ?? ''));
  const { hub, page } = await openOnePage(url, flags);
  const isOffered = (): boolean =>
    hub.tools(page).some(({ tool, listedName }) => [tool.name, listedName].includes(name));
  await waitForTools(hub, flags, isOffered);
  if (!isOffered()) {
    const names = hub.tools(page).map(({ tool }) => tool.name);
    const help = [...(names.length ? [`It has: ${names.join(', ')}.`] : []), ...hintsFor(hub, page)];
    throw new PagewireError('unknown_tool', `${page.url} has no tool "${name}". ${help.join(' ')}`);
  }

  const result = toResult(await hub.call(await hub.find(name, page.id), input, { caller: 'command' }));
  if (flags.json) printJson(result);
  else for (const part of result.content) (result.isError ? warn : print)(describe(part));
  return result.isError ? EXIT.failed : EXIT.ok;
}

function parseInput(json: string): unknown {
  try {
    // Windows' cmd.exe hands single quotes on to the program.
    return JSON.parse(json.trim().replace(/^'(.*)'$/s, '$1') || '{}');
  } catch (error) {
    const fix = `Write them like '{"name": "value"}', or pass - and pipe them in.`;
    throw new PagewireError('invalid_input', `The arguments are not JSON: ${messageOf(error)}. ${fix}`);
  }
}

function describe(part: Content): string {
  if (part.type === 'text') return part.text;
  if (part.type === 'resource_link') return part.uri;
  if (part.type === 'resource' && 'text' in part.resource) return part.resource.text;
  return `[${'mimeType' in part ? part.mimeType : part.type}: use --json to get the data]`;
}
