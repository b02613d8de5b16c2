import type { Command } from 'commander';
import { PLAYGROUND_PORT } from '../../protocol/default-ports.js';
import { collectNonEmpty } from './policy.js';
import { parsePort } from './server.js';

/** The parsed flags of `withPlaygroundFlags` and `withOptionalPlayground`. */
export interface PlaygroundFlags {
  playground?: boolean;
  wordpress?: string;
  php?: string;
  blueprint?: string;
  mount?: string[];
  exports?: string;
  /** False leaves it to the person to open a tab. */
  open?: boolean;
}

/** Adds the flags that configure the in-browser WordPress to a command. */
export function withPlaygroundFlags(command: Command): Command {
  return command
    .optionsGroup('Playground:')
    .option('--mount <folder>', 'a plugin or theme that new sites follow as you edit it; repeatable', collectNonEmpty)
    .option('--exports <folder>', 'where agents may export sites, plugins and themes to, and import them from')
    .option(
      '--wordpress <release>',
      '"latest", "packaged", a version, or the path or URL of a zip (default: latest, or offline the packaged 6.5.5)',
    )
    .option('--php <version>', 'from 7.4 to 8.5 (default: 8.3)')
    .option('--blueprint <file>', 'a Blueprint to run in each new site')
    .option('--no-open', 'open no browser; only print the link')
    .optionsGroup('Options:');
}

/** Adds --playground, and the playground's other flags, which are then errors without it. */
export function withOptionalPlayground(command: Command): Command {
  command
    .optionsGroup('Playground:')
    .option('--playground', `add the in-browser WordPress, by default on port ${PLAYGROUND_PORT}`)
    .hook('preAction', () => {
      const { playground, open, ...flags } = command.opts();
      const stray = open
        ? ['mount', 'exports', 'wordpress', 'php', 'blueprint'].find((name) => flags[name])
        : 'no-open';
      if (!playground && stray) command.error(`error: --${stray} is for the playground. Add --playground.`);
      if (playground && command.getOptionValueSource('port') === 'default')
        command.setOptionValue('port', PLAYGROUND_PORT);
    });
  return withPlaygroundFlags(command);
}

/** Adds the flags that choose a site of a playground that is already running. */
export function withSiteFlags(command: Command): Command {
  return command
    .option('--port <n>', "the playground's port", parsePort, PLAYGROUND_PORT)
    .option('--site <siteId>', 'which site, where there are several');
}
