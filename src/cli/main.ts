#!/usr/bin/env node
import '../util/node/debug-output.js';
import { Command, CommanderError, Option } from 'commander';
import { PagewireError } from '../core/errors.js';
import { VERSION } from '../core/version.js';
import { DEFAULT_MAX_TURNS } from '../fronts/agent/provider.js';
import { PAGE_ACCESS_LEVELS } from '../hub/policy.js';
import { DEFAULT_PORT, PLAYGROUND_PORT } from '../protocol/default-ports.js';
import { errorMessage } from '../util/error-message.js';
import { EXIT_CODES, exit, exitOnSignals } from './exit.js';
import { parseSeconds, withAgentFlags, withBrowserFlags } from './flags/browser.js';
import { MODEL_KEY_HELP, parseCount, withModelFlags } from './flags/model.js';
import { withOptionalPlayground, withPlaygroundFlags, withSiteFlags } from './flags/playground.js';
import { collectNonEmpty, parseChoice, withPolicyFlags } from './flags/policy.js';
import { collectOrigins, withRelayFlags } from './flags/relay.js';
import { parsePort, withInspectorFlags, withServerFlags } from './flags/server.js';
import { assertUtf8Arguments } from './input.js';
import { warn } from './terminal.js';

const URL_HELP = 'a URL, a host such as example.com, a local port such as 3000, or an HTML file';

const program = new Command('pagewire')
  .description("Gets any page's WebMCP tools to any agent, and lets it read and work a page that has none.")
  .version(VERSION)
  .exitOverride()
  .showHelpAfterError('Add --help for the usage.')
  .addHelpText(
    'after',
    `
Examples:
  pagewire list localhost:3000
  pagewire call localhost:3000 search '{"query": "tea"}'
  pagewire mcp --profile ~/.pagewire-logins

~ is your home folder in every path, also where no shell expands it.

Exit codes: 0 done, 1 failed, 2 wrong usage, 3 no browser or the page did not open.`,
  );

// Each command's file is loaded when it runs, and resolves to the exit code.

withBrowserFlags(program.command('list'))
  .description("print a page's tools")
  .argument('<url>', URL_HELP)
  .option('--json', 'print a JSON array')
  .option('--wait <seconds>', 'wait this long for late tools (default: up to 2, for the first)', parseSeconds)
  .action(async (url, flags) => exit(await (await import('./commands/list.js')).list(url, flags)));

withBrowserFlags(program.command('call'))
  .description("call one of a page's tools")
  .argument('<url>', URL_HELP)
  .argument('<tool>', 'its name, as "list" prints it')
  .argument('[json]', 'its arguments as a JSON object, or - to read them from stdin')
  .option('--json', 'print the whole MCP result as JSON')
  .addOption(new Option('--csv', 'print only the rows of a collect step, as CSV').conflicts('json'))
  .option('--wait <seconds>', 'how long the tool may take to appear (default: 2)', parseSeconds)
  .action(async (url, tool, json, flags) =>
    exit(await (await import('./commands/call.js')).call(url, tool, json, flags)),
  );

withBrowserFlags(program.command('read'))
  .description('print a page as Markdown, with its controls')
  .argument('<url>', URL_HELP)
  .option('--query <text>', 'print only the places with this text')
  .option('--target <part>', 'print only one part, such as main, a heading or \'table "Stock"\'')
  .option('--links', "add each link's address")
  .action(async (url, flags) => exit(await (await import('./commands/read-screenshot.js')).read(url, flags)));

withBrowserFlags(program.command('screenshot'))
  .description('save a picture of a page, and print its path')
  .argument('<url>', URL_HELP)
  .argument('[file]', 'a .png or .jpg (default: screenshot-<time>.png)')
  .option('--target <element>', 'only one element, such as main, \'button "Save"\' or css=.card')
  .addOption(new Option('--full', 'the whole page; a long one comes in several files').conflicts('target'))
  .option('--labels', "draw in each control's reference")
  .action(async (url, file, flags) =>
    exit(await (await import('./commands/read-screenshot.js')).screenshot(url, file, flags)),
  );

withOptionalPlayground(withRelayFlags(withAgentFlags(withBrowserFlags(program.command('mcp')))))
  .description('serve MCP on stdio')
  .argument('[url...]', 'pages to open at the start')
  .action(async (urls, flags) => exit(await (await import('./commands/mcp.js')).mcp(urls, flags)));

withModelFlags(
  withRelayFlags(withServerFlags(withInspectorFlags(withAgentFlags(withBrowserFlags(program.command('serve')))))),
  'serve this model at /model, for a chat in development',
)
  .description('serve MCP at /mcp, REST at /webmcp/ and the inspector at /')
  .argument('[url...]', 'pages to open at the start')
  .addHelpText('after', '\nPAGEWIRE_TOKEN sets the bearer token. Without it, a random one is printed.')
  .addHelpText('after', MODEL_KEY_HELP)
  .action(async (urls, flags) => (await import('./commands/serve.js')).serve(urls, flags));

withPlaygroundFlags(withInspectorFlags(withAgentFlags(withBrowserFlags(program.command('playground')))))
  .description('run WordPress in the browser, with MCP at /mcp on the same port')
  .option('--port <n>', 'the port, to which saved sites belong; 0 picks a free one', parsePort, PLAYGROUND_PORT)
  .addHelpText(
    'after',
    '\nPAGEWIRE_TOKEN sets the bearer token. PAGEWIRE_CACHE names the folder for PHP and WordPress.\nPAGEWIRE_RELEASES names a mirror of wordpress.org, or "none".',
  )
  .action(async (flags) => (await import('./commands/serve.js')).serve([], { ...flags, playground: true }));

withSiteFlags(program.command('export'))
  .description('write a site of the running playground into a folder, or one of its plugins or themes; print the path')
  .argument('<folder>', 'where it goes, under its own name; or the path of a zip to write')
  .option('--plugin <slug>', "only this plugin: its folder's name")
  .option('--theme <slug>', 'only this theme')
  .option('--name <name>', 'another name for it; one that ends in .zip gives a zip')
  .option('--replace', 'replace what has that name')
  .action(async (folder, flags) =>
    exit(await (await import('./commands/transfer.js')).exportFromPlayground(folder, flags)),
  );

withSiteFlags(program.command('import'))
  .description('bring a site, a plugin or a theme into the running playground; print the id of the site')
  .argument('<path>', 'a folder or a zip')
  .action(async (path, flags) =>
    exit(await (await import('./commands/transfer.js')).importIntoPlayground(path, flags)),
  );

withBrowserFlags(program.command('check'))
  .description("find what stands between a page's tools and agents; exit 1 on an error")
  .argument('<url>', URL_HELP)
  .option('--json', 'print the findings as JSON')
  .option('--strict', 'fail on a warning too')
  .option('--wait <seconds>', 'wait this long for late tools (default: 2)', parseSeconds)
  .action(async (url, flags) => exit(await (await import('./commands/check.js')).check(url, flags)));

withModelFlags(withBrowserFlags(program.command('test')), 'have this model make the calls, from the messages')
  .description("run a file of webmcp-evals cases against a page's tools; exit 1 when one fails")
  .argument('<url>', URL_HELP)
  .argument('<evals.json>', 'the cases')
  .option('--runs <n>', 'run each case this many times; every run has to pass', parseCount, 1)
  .option('--max-turns <n>', 'how many requests to the model a run may take', parseCount, DEFAULT_MAX_TURNS)
  .option('--allow-exception <text>', 'let an uncaught exception with this text pass; repeatable', collectNonEmpty)
  .addOption(
    new Option('--page-access <level>', "debug: allow the cases' mocks on any site, and in any browser").argParser(
      parseChoice(['debug']),
    ),
  )
  .option('--json', 'print the results as JSON')
  .option('--junit <file>', 'also write them to this file, as JUnit XML')
  .option('--wait <seconds>', 'how long a tool may take to appear', parseSeconds, 5)
  .addHelpText('after', `\nWithout --model-url, the expected calls are made as they are written.\n${MODEL_KEY_HELP}`)
  .action(async (url, file, flags) => exit(await (await import('./commands/test.js')).test(url, file, flags)));

withModelFlags(withPolicyFlags(withBrowserFlags(program.command('ask')), 'consequential'), "the model's endpoint")
  .description('have a model do a task in a page')
  .argument('<url>', URL_HELP)
  .argument('<task...>', 'what to do, or - to read it from stdin')
  .option('--max-turns <n>', 'how many requests to the model it may take', parseCount, DEFAULT_MAX_TURNS)
  .option('--json', 'print the answer and the whole conversation as JSON')
  .option('--wait <seconds>', "how long a page's first tool may take to appear (default: 2)", parseSeconds)
  .addHelpText('after', `\nPAGEWIRE_MODEL_URL and PAGEWIRE_MODEL stand in for the flags.\n${MODEL_KEY_HELP}`)
  .action(async (url, task, flags) => exit(await (await import('./commands/ask.js')).ask(url, task, flags)));

program
  .command('extension')
  .description('write the browser extension that gives agents your own logged-in tabs, or update it')
  .option('--out <dir>', 'its folder (default: pagewire-extension in your home folder)')
  .option('--port <n>', `the port on which it looks for pagewire (default: ${DEFAULT_PORT})`, parsePort)
  .option('--allow-origin <origin>', 'a site that is allowed from the start; repeatable', collectOrigins)
  .addOption(
    new Option(
      '--page-access [level]',
      "let agents read allowed pages, or also act in them, through the browser's debugger: none, read, act; debug is act, and also needs a switch in the popup",
    )
      .preset('act')
      .argParser(parseChoice(PAGE_ACCESS_LEVELS)),
  )
  .addHelpText('after', '\nA flag that is left out keeps the value that the folder has.')
  .action(async (flags) => exit((await import('./commands/extension.js')).extension(flags)));

program
  .command('snippet')
  .description('print a script tag and a bookmarklet that connect a tab to the relay')
  .option('--port <n>', "the relay's port", parsePort, DEFAULT_PORT)
  .option('--inline', 'print only a bookmarklet that holds the whole library, for sites that block other scripts')
  .action(async (flags) => exit((await import('./commands/snippet.js')).snippet(flags)));

function exitCodeOf(error: unknown): number {
  if (error instanceof CommanderError) return error.exitCode && EXIT_CODES.usage;
  warn(error instanceof PagewireError ? error.message : ((error as Error).stack ?? errorMessage(error)));
  return error instanceof PagewireError && error.code === 'unavailable' ? EXIT_CODES.unavailable : EXIT_CODES.failed;
}

async function run(): Promise<void> {
  assertUtf8Arguments();
  await program.parseAsync();
}

exitOnSignals();
await run().catch((error) => exit(exitCodeOf(error)));
