import { type Command, InvalidArgumentError } from 'commander';
import { compileNamePattern, compileUrlPattern } from '../../hub/patterns.js';
import { CONFIRM_MODES, PAGE_ACCESS_LEVELS, type Policy, type PolicyOptions } from '../../hub/policy.js';
import { errorMessage } from '../../util/error-message.js';

/** The parsed flags of `withPolicyFlags`. */
export interface PolicyFlags {
  allowTool?: string[];
  denyTool?: string[];
  allowSite?: string[];
  readOnly?: boolean;
  confirm?: Policy['confirm'];
  pageAccess?: PolicyOptions['pageAccess'];
  allowUpload?: string[];
}

/** Adds the flags that limit what agents may do to a command. `confirm` is the default that the help shows. */
export function withPolicyFlags(command: Command, confirm: Policy['confirm'] = 'never'): Command {
  return command
    .optionsGroup('Policy (patterns take *, and repeat or are separated by commas):')
    .option('--allow-tool <pattern>', 'offer only page tools with these names', collectPatterns(compileNamePattern))
    .option('--deny-tool <pattern>', 'never offer page tools with these names', collectPatterns(compileNamePattern))
    .option(
      '--allow-site <pattern>',
      'open and use only these sites, such as *.example.com',
      collectPatterns(compileUrlPattern),
    )
    .option('--read-only', 'offer only tools that their page marks as read-only')
    .option(
      '--confirm <when>',
      `ask a person before a call: ${CONFIRM_MODES.join(', ')} (default: ${confirm})`,
      parseChoice(CONFIRM_MODES),
    )
    .optionsGroup('Pages without tools:')
    .option(
      '--page-access <level>',
      "none; read pages; act: also click and type; debug: also see requests, run scripts and set mocks (default: in a throw-away browser with no rule on tools act, and debug on this machine's own sites unless --allow-site is given; else none)",
      parseChoice(PAGE_ACCESS_LEVELS),
    )
    .option('--allow-upload <dir>', 'let agents give pages the files in this folder; repeatable', collectRepeated)
    .optionsGroup('Options:');
}

/** Each pattern is compiled here too, so that a bad one is a usage error that names its flag. */
function collectPatterns(read: (typed: string) => RegExp): (typed: string, earlier?: string[]) => string[] {
  return (typed, earlier = []) => {
    const parts = typed.split(',').filter((part) => part.trim());
    // An unset shell variable must not lift the rule.
    if (!parts.length) throw new InvalidArgumentError('The pattern is empty.');
    asUsageError(() => parts.map(read));
    return [...earlier, ...parts];
  };
}

/** Creates the parser of a flag whose value is one of `choices`, in any case. */
export function parseChoice<Choice extends string>(choices: readonly Choice[]): (typed: string) => Choice {
  return (typed) => {
    const choice = choices.find((each) => each === typed.trim().toLowerCase());
    if (choice) return choice;
    throw new InvalidArgumentError(`Choose from ${choices.join(', ')}.`);
  };
}

/** The parser of a repeatable flag, which collects its values in an array. */
export function collectRepeated(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

/** Like `collectRepeated`, but refuses an empty value: from an unset shell variable, that would match everything. */
export function collectNonEmpty(typed: string, earlier?: string[]): string[] {
  if (typed.trim()) return collectRepeated(typed, earlier);
  throw new InvalidArgumentError('The text is empty.');
}

/** Runs a flag's parser, and turns what it throws into a usage error that names the flag. */
export function asUsageError<Value>(read: () => Value): Value {
  try {
    return read();
  } catch (cause) {
    throw new InvalidArgumentError(errorMessage(cause));
  }
}
