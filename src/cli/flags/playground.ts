import type { Command } from 'commander';
import { PLAYGROUND_PORT } from '../../core/port.js';

export interface PlaygroundFlags {
  playground?: boolean;
  wordpress?: string;
  blueprint?: string;
  /** False leaves it to the person to open a tab. */
  open?: boolean;
}

export function withPlaygroundFlags(command: Command): Command {
  return command
    .optionsGroup('Playground:')
    .option('--wordpress <release>', 'the path or URL of a zip, or "latest" (default: WordPress 6.5.5)')
    .option('--blueprint <file>', 'a Blueprint to run in each new site')
    .option('--no-open', 'open no browser; only print the link')
    .optionsGroup('Options:');
}

/** For a command that has the playground only on request. */
export function withOptionalPlayground(command: Command): Command {
  command
    .optionsGroup('Playground:')
    .option('--playground', `add the in-browser WordPress, by default on port ${PLAYGROUND_PORT}`)
    .hook('preAction', () => {
      const { playground, wordpress, blueprint, open } = command.opts();
      if (!playground && (wordpress || blueprint || !open))
        command.error('error: --wordpress, --blueprint and --no-open are for the playground. Add --playground.');
      if (playground && command.getOptionValueSource('port') === 'default')
        command.setOptionValue('port', PLAYGROUND_PORT);
    });
  return withPlaygroundFlags(command);
}
