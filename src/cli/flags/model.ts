import { type Command, InvalidArgumentError } from 'commander';

export interface ModelFlags {
  modelUrl?: string;
  provider?: string;
  model?: string;
}

export const MODEL_KEY_HELP = `PAGEWIRE_MODEL_KEY holds the model's key. Without it, OPENAI_API_KEY or ANTHROPIC_API_KEY is sent,
to its maker's own host only.`;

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

export function parseCount(typed: string): number {
  if (/^\s*[1-9]\d{0,3}\s*$/.test(typed)) return Number(typed);
  throw new InvalidArgumentError('Give a number from 1 to 9999.');
}
