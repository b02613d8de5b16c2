import { type Command, InvalidArgumentError } from 'commander';
import { DEFAULT_NAVIGATION_TIMEOUT_MS } from '../../core/page.js';
import type { HostOptions } from '../../host/host-context.js';
import { DEFAULT_TIMEOUT_MS } from '../../hub/call-runner.js';
import { collectInjection } from './injection.js';
import { collectRepeated, withPolicyFlags } from './policy.js';

/** The parsed flags of `withBrowserFlags`. */
export interface BrowserFlags {
  headless?: boolean;
  browser?: string;
  browserArg?: string[];
  profile?: string;
  downloads?: string;
  ignoreHttpsErrors?: boolean;
  cdp?: string[];
  cdpHeader?: Record<string, string>;
  legacyAlias?: boolean;
  acceptDialogs?: boolean;
  submitForms?: boolean;
  debuggingTools?: boolean;
  allowScheme?: string[];
  siteTools?: string;
  inject?: HostOptions['inject'];
  /** Both are in seconds. */
  timeout?: number;
  navigationTimeout?: number;
}

/** About the longest delay that `setTimeout` accepts. */
const MAX_SECONDS = 2_000_000;

/** Parses a flag's duration, such as `30`, `500ms` or `5m`, into seconds. */
export function parseSeconds(typed: string): number {
  const [, amount, unit] = /^\s*(\d*\.?\d+)\s*(ms|s|m)?\s*$/i.exec(typed) ?? [];
  const value = Number(amount) * ({ ms: 0.001, m: 60 }[unit?.toLowerCase() ?? ''] ?? 1);
  if (value <= MAX_SECONDS) return value;
  throw new InvalidArgumentError(`Give seconds up to ${MAX_SECONDS}, such as 30, or a unit, such as 500ms or 5m.`);
}

function parseTimeLimit(typed: string): number {
  const value = parseSeconds(typed);
  if (value > 0) return value;
  throw new InvalidArgumentError('Every call needs a time limit above 0.');
}

function collectHeader(typed: string, earlier: Record<string, string> = {}): Record<string, string> {
  const [, name, value] = /^\s*([\w-]+)\s*:\s*([ -~]*?)\s*$/.exec(typed) ?? [];
  if (name && value) return { ...earlier, [name]: value };
  throw new InvalidArgumentError('Write it like "Authorization: Bearer abc".');
}

/** Adds the flags that choose and configure the browser to a command. */
export function withBrowserFlags(command: Command): Command {
  return command
    .optionsGroup('Browser:')
    .option('--headless', 'show no window (the default where there is no display)')
    .option('--browser <path>', 'the Chrome, Chromium or Edge to launch (default: CHROME_PATH, or the one installed)')
    .option('--browser-arg <flag>', 'a flag for the browser; repeatable', collectRepeated)
    .option('--profile <dir>', 'keep logins in this folder (default: a throw-away profile)')
    .option('--downloads <dir>', "save downloads in this folder (default: one in pagewire's data folder)")
    .option('--ignore-https-errors', "accept any certificate, such as a development server's self-signed one")
    .option('--cdp <url>', 'attach to a running browser instead, by http(s) or ws(s) URL; repeatable', collectRepeated)
    .option('--cdp-header <header>', '"Name: value" to send to every --cdp browser; repeatable', collectHeader)
    .option('--site-tools <dir>', "keep saved tools in this folder, and load Kernel's custom tools from it")
    .option('--inject <pattern=file.js>', 'run your script in pages whose URL matches; repeatable', collectInjection)
    .option('--no-legacy-alias', 'add no navigator.modelContext for the older API, and no waitForToolsUntil')
    .option('--timeout <seconds>', 'the time limit of a call', parseTimeLimit, DEFAULT_TIMEOUT_MS / 1000)
    .option(
      '--navigation-timeout <seconds>',
      "how long a page's server may take to answer",
      parseTimeLimit,
      DEFAULT_NAVIGATION_TIMEOUT_MS / 1000,
    )
    .optionsGroup("For a site's own developers:")
    .option('--accept-dialogs', "answer OK to a tool's confirm(), without asking anyone")
    .option('--submit-forms', 'submit forms that have no toolautosubmit, without asking anyone')
    .option('--debugging-tools', "list tools with the debugging hint on every site, not only this machine's")
    .optionsGroup('Options:');
}

/** The parsed flags of `withAgentFlags` that are not in `PolicyFlags`. */
export interface AgentFlags {
  directTools?: boolean;
}

/** Adds the policy's flags, and the other flags of a command that serves agents. */
export function withAgentFlags(command: Command): Command {
  return withPolicyFlags(command)
    .optionsGroup('Agents:')
    .option('--no-direct-tools', 'list only the built-in tools, for clients with a cap on tools')
    .option(
      '--allow-scheme <scheme>',
      'let agents open URLs besides http(s), such as file; repeatable',
      collectRepeated,
    )
    .optionsGroup('Options:');
}
