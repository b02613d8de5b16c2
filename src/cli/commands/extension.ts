import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { PagewireError } from '../../core/errors.js';
import type { PolicyOptions } from '../../hub/policy.js';
import { DEFAULT_PORT } from '../../protocol/default-ports.js';
import { DEBUG_SWITCH_LABEL } from '../../protocol/extension-link.js';
import { type ExtensionSettings, writeExtension } from '../../sources/extension/folder.js';
import { expandHome } from '../../util/node/home.js';
import { EXIT_CODES } from '../exit.js';
import { print } from '../terminal.js';

/** The flags of `pagewire extension`. */
export interface ExtensionFlags extends Pick<ExtensionSettings, 'port'>, Pick<PolicyOptions, 'pageAccess'> {
  out?: string;
  allowOrigin?: string[];
}

/** Runs `pagewire extension`, which writes the browser extension to a folder. Returns the exit code. */
export function extension({ out, allowOrigin, pageAccess: level, ...settings }: ExtensionFlags): number {
  if (settings.port === 0) throw new PagewireError('invalid_input', 'The extension needs a fixed --port, and not 0.');
  // Not under a hidden folder, which file choosers and a browser from Snap don't show.
  const folder = resolve(expandHome(out?.trim()) || join(homedir(), 'pagewire-extension'));
  const { port, origins, pageAccess, change, hasNewSecret } = writeExtension(folder, {
    ...settings,
    origins: allowOrigin,
    // Only the person's switch in the popup turns debugging on, and no command that an agent might run.
    pageAccess: level === 'debug' ? 'act' : level,
  });
  const args = [
    ...['mcp', '--extension'],
    ...(port === DEFAULT_PORT ? [] : ['--port', `${port}`]),
    ...(pageAccess === 'none' ? [] : ['--page-access', level ?? pageAccess]),
  ];
  const lead = {
    new: `The extension is in ${folder}, paired with your pagewire. Keep that folder to yourself.`,
    changed: `The extension in ${folder} is updated, and keeps your choices. If it is loaded, press Reload in its popup.`,
    none: `The extension in ${folder} is up to date, and keeps your choices.`,
  };
  print(`${lead[change]}${hasNewSecret ? ' It is paired anew, and the old secret no longer counts.' : ''}

1. In Chrome, Chromium or Edge, open chrome://extensions, and switch on "Developer mode".
   Press "Load unpacked", and choose ${folder}
   Pin it in the menu of the toolbar's puzzle piece, to see its button.

2. Add pagewire to your MCP client:

${JSON.stringify({ mcpServers: { pagewire: { command: 'pagewire', args } } })}

3. On a site that the agent may use, press the extension's button, and then "Allow this site".${
    origins.length ? `\n   Allowed from the start, unless you remove them there: ${origins.join(', ')}` : ''
  }`);
  if (level === 'debug') print(`\n4. In the same popup, switch on "${DEBUG_SWITCH_LABEL}".`);
  return EXIT_CODES.ok;
}
