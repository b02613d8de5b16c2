// Chrome DevTools MCP, behind the same client and with the same browser as pagewire.
import { readFileSync } from 'node:fs';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { CHROMIUM, OFFLINE_FLAGS, textOf } from './harness.mjs';
import { installPeer } from './peer.mjs';

export const PEER = 'chrome-devtools-mcp';

export const installDevtoolsMcp = () => installPeer(PEER, '1.13.0');

export async function startPeer(folder, moreBrowserFlags = []) {
  const { bin } = JSON.parse(readFileSync(`${folder}/package.json`, 'utf8'));
  const browserFlags = [
    ...OFFLINE_FLAGS,
    '--enable-features=WebMCP',
    ...(process.getuid?.() === 0 ? ['--no-sandbox'] : []),
    ...moreBrowserFlags,
  ];
  const args = [
    `${folder}/${bin[PEER] ?? bin}`,
    ...['--headless', '--isolated', '--categoryExperimentalWebmcp', `--executablePath=${CHROMIUM}`],
    ...['--no-usage-statistics', '--no-performance-crux', '--no-page-id-routing'],
    ...browserFlags.map((flag) => `--chromeArg=${flag}`),
  ];
  const env = { ...process.env, CHROME_DEVTOOLS_MCP_NO_UPDATE_CHECKS: '1' };
  const transport = new StdioClientTransport({ command: process.execPath, args, env, stderr: 'ignore' });
  const client = new Client({ name: 'bench', version: '1.0.0' });
  await client.connect(transport);
  const call = (name, input = {}) => client.callTool({ name, arguments: input });
  const text = async (name, input) => textOf(await call(name, input));
  return {
    pid: transport.pid,
    /** Calls one of the server's own tools. */
    call,
    open: (url) => text('new_page', { url }),
    tools: () => text('list_webmcp_tools'),
    /** Calls one of the page's tools. */
    text: (toolName, input) => text('execute_webmcp_tool', { toolName, input: JSON.stringify(input) }),
    close: () => client.close(),
  };
}
