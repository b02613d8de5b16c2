import { type Command, InvalidArgumentError } from 'commander';

/** The parsed flags of `withModelFlags`. */
export interface ModelFlags {
  modelUrl?: string;
  provider?: string;
  model?: string;
}

/** The help text about the environment variables that hold a model's API key. */
export const MODEL_KEY_HELP = `PAGEWIRE_MODEL_KEY holds the model's key. Without it, OPENAI_API_KEY or ANTHROPIC_API_KEY is sent,
to its maker's own host only.`;

/** Adds the flags that choose a language model to a command. `purpose` is the help text of --model-url. */
export function withModelFlags(command: Command, purpose: string): Command {
  return command
    .optionsGroup('Model:')
    .option('--model-url <url>', purpose)
    .option(
      '--provider <name>',
      'its format: openai, responses, anthropic or langserve (default: from the URL, or openai)',
    )
    .option('--model <name>', 'the model to ask for')
    .optionsGroup('Options:');
}

/** Parses a flag's whole number from 1 to 9999. */
export function parseCount(typed: string): number {
  if (/^\s*[1-9]\d{0,3}\s*$/.test(typed)) return Number(typed);
  throw new InvalidArgumentError('Give a number from 1 to 9999.');
}
