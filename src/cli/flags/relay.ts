import type { Command } from 'commander';
import { DEFAULT_PORT } from '../../protocol/default-ports.js';
import { parseOriginArgument } from '../../sources/relay/origins.js';
import { asUsageError } from './policy.js';
import { parsePort } from './server.js';

/** The parsed flags of `withRelayFlags`. */
export interface RelayFlags {
  relay?: boolean;
  extension?: boolean;
  allowOrigin?: string[];
  port: number;
}

/** The parser of --allow-origin, which may be repeated and take several origins separated by commas. */
export function collectOrigins(typed: string, earlier: string[] = []): string[] {
  return asUsageError(() => [...earlier, ...typed.split(',').map(parseOriginArgument)]);
}

/** Adds the flags for the user's own tabs (relay and extension) to a command, and `--port` unless it has that. */
export function withRelayFlags(command: Command): Command {
  command
    .optionsGroup('Your own tabs:')
    .option(
      '--extension',
      'take the tabs that you allow in the extension of "pagewire extension", and open pages there',
    )
    .option('--relay', 'take tools from tabs of your own browser that run the page library')
    .option('--allow-origin <origin>', 'a site whose tabs may use the relay; repeatable', collectOrigins)
    .hook('preAction', () => {
      const { relay, extension, allowOrigin, modelUrl } = command.opts();
      if (!allowOrigin || relay || modelUrl) return;
      const elsewhere = ', or for the extension give it to "pagewire extension"';
      command.error(`error: --allow-origin names sites for the relay. Add --relay${extension ? elsewhere : ''}.`);
    });
  if (!command.options.some(({ long }) => long === '--port'))
    command.option(
      '--port <n>',
      'the port for the relay and the extension; 0 picks a free one',
      parsePort,
      DEFAULT_PORT,
    );
  return command.optionsGroup('Options:');
}
