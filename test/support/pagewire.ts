import { execFile } from 'node:child_process';
import { resolve } from 'node:path';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { CHROMIUM, HEADLESS_TEST_FLAGS, OFFLINE_FLAGS } from './chromium.js';

export const BIN = resolve('dist/cli.js');

const flagsFor = (browserArgs) => [
  '--headless',
  '--browser',
  CHROMIUM,
  ...browserArgs.map((arg) => `--browser-arg=${arg}`),
];

/** The flags with which pagewire launches a test's browser. */
export const BROWSER_FLAGS = flagsFor(HEADLESS_TEST_FLAGS);
/** The same without the savings of CPU time, for tests of the launch as users have it. */
export const PLAIN_BROWSER_FLAGS = flagsFor(OFFLINE_FLAGS);

export const textOf = (result) => result.content.map((part) => part.text ?? '').join('\n');

/** Runs the built command to its end. */
export function runPagewire(args, { stdin = '', bin = BIN, ...options } = {}) {
  return new Promise((done) => {
    const child = execFile(process.execPath, [bin, ...args], options, (error, stdout, stderr) =>
      done({ code: error?.code ?? 0, stdout, stderr }),
    );
    child.stdin.end(stdin);
  });
}

/** Starts `pagewire mcp` behind the official client. */
export async function connectMcp(args = [], { env, clientOptions, browserFlags = BROWSER_FLAGS, bin = BIN } = {}) {
  const transport = new StdioClientTransport({
    command: process.execPath,
    args: [bin, 'mcp', ...browserFlags, ...args],
    env: { ...process.env, ...env },
    stderr: 'pipe',
  });
  let stderr = '';
  transport.stderr.on('data', (chunk) => {
    stderr += chunk;
  });
  const client = new Client({ name: 'test', version: '1.0.0' }, clientOptions);
  await client.connect(transport);
  const call = (name, input = {}, options) => client.callTool({ name, arguments: input }, options);
  const tools = async () => (await client.listTools()).tools.filter(({ name }) => !name.startsWith('webmcp_'));
  return {
    client,
    pid: transport.pid,
    stderr: () => stderr,
    call,
    text: async (...request) => textOf(await call(...request)),
    /** What the tool itself answered, without the notes after it. */
    said: async (...request) => (await call(...request)).content[0].text,
    open: (url) => call('webmcp_open_page', { url }),
    /** The pages' tools, without the built-in ones. */
    tools,
    names: async () => (await tools()).map(({ name }) => name).sort(),
    close: () => client.close(),
  };
}
