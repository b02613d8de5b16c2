import { type Command, InvalidArgumentError } from 'commander';
import { DEFAULT_PORT } from '../../protocol/default-ports.js';
import { HIGHEST_PORT } from '../../util/bare-port.js';
import { collectRepeated } from './policy.js';

/** The parsed flags of `withServerFlags`. */
export interface ServerFlags {
  port: number;
  host?: string;
  allowedHost?: string[];
  allowCustomTools?: boolean;
}

/** Parses a flag's port number, where 0 means any free port. */
export function parsePort(typed: string): number {
  if (/^\s*\d+\s*$/.test(typed) && Number(typed) <= HIGHEST_PORT) return Number(typed);
  throw new InvalidArgumentError(`Give a number up to ${HIGHEST_PORT}, or 0 for any free port.`);
}

/** An empty address would bind every interface. */
function parseListenAddress(typed: string): string {
  const bare = typed.trim().replace(/^\[(.*)\]$/, '$1');
  if (/^:?[1-9]\d*$/.test(bare)) throw new InvalidArgumentError('This is a port. Give it to --port.');
  if (/^([\w.-]+|[\da-f.]*:[\da-f.]*:[\da-f:.]*)$/i.test(bare)) return bare;
  throw new InvalidArgumentError('Give an address without scheme or port, such as 0.0.0.0.');
}

/** Adds the flags of the HTTP server to a command. */
export function withServerFlags(command: Command, defaultPort: number = DEFAULT_PORT): Command {
  return command
    .optionsGroup('Server:')
    .option('--port <n>', 'the port; 0 picks a free one', parsePort, defaultPort)
    .option('--host <address>', 'the address to listen on (default: 127.0.0.1)', parseListenAddress)
    .option('--allowed-host <host>', "another name to answer to, such as a tunnel's; repeatable", collectRepeated)
    .option('--allow-custom-tools', 'accept POST /webmcp/custom-tools: code that can use the whole browser')
    .optionsGroup('Options:');
}

/** Adds the flags of a command that serves the inspector. */
export function withInspectorFlags(command: Command): Command {
  return command
    .option(
      '--watch-refusals',
      'with --cdp, wrap registerTool in pages, so that findings name what the browser refuses',
      true,
    )
    .option('--no-watch-refusals', 'with --cdp, wrap it only where the policy needs that');
}
