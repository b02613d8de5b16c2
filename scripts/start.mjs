// `npm start`: sets up what is missing, then serves the example shop with the inspector, or runs the command that was given.
import { spawn } from 'node:child_process';
import { resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { ensureChromium, installAndBuild } from './set-up.mjs';

const PARENT_CHECK_MS = 250;
const parent = process.ppid;
const given = process.argv.slice(2);
installAndBuild();
const needsNoBrowser = given.some((word) =>
  /^(--browser(=|$)|--cdp|--help|-h$|--version|-V$|help$|snippet$)/.test(word),
);
if (!needsNoBrowser) process.env.CHROME_PATH = ensureChromium();

/** Starts the command. This process ends when it does. */
function pagewire(args, stdio) {
  const child = spawn(process.execPath, [resolve('dist/cli.js'), ...args], { stdio, cwd: process.env.INIT_CWD });
  let isStopped = false;
  function stop() {
    // Once only, as a second signal leaves it no time to close its browser. On Windows, Ctrl-C alone is gentle.
    if (!isStopped && process.platform !== 'win32') child.kill();
    isStopped = true;
  }
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, stop);
  // A signal sent to npm ends the shell between us, and gets no further.
  setInterval(() => process.ppid === parent || stop(), PARENT_CHECK_MS);
  child.on('close', (code) => process.exit(isStopped ? 0 : (code ?? 1)));
  return child;
}

async function showShop(flags) {
  const { startShop } = await import('../examples/serve-shop.mjs');
  let setModel;
  const model = new Promise((resolve) => {
    setModel = resolve;
  });
  const shop = await startShop(flags.some((flag) => flag.startsWith('--model-url')) ? model : {});
  const { stdout, stderr } = pagewire(['serve', shop.url, '--port', '0', ...flags], ['ignore', 'pipe', 'pipe']);
  stdout.pipe(process.stdout);
  stderr.pipe(process.stderr);
  for await (const line of createInterface({ input: stderr })) {
    const [, endpoint, provider] = /^ +Model +(\S+) +\((\w+)/.exec(line) ?? [];
    if (endpoint) setModel({ endpoint, provider });
    const link = /^ +Inspector +(\S+)/.exec(line)?.[1];
    if (link) await tryShop(shop.url, new URL(link));
  }
}

/** Lists the tools and calls one, as any REST client would. */
async function tryShop(shopUrl, inspector) {
  const headers = { authorization: `Bearer ${new URLSearchParams(inspector.hash.slice(1)).get('token')}` };
  const request = async (path, options) => (await fetch(new URL(path, inspector), { headers, ...options })).json();
  const { tools } = await request('/webmcp/tools');
  console.log(`\nGET /webmcp/tools: ${tools.length} tools on the example shop, ${shopUrl}`);
  for (const { tool } of tools) console.log(`  ${tool.name.padEnd(20)}${tool.description}`);

  const input = { query: 'green' };
  const tool_ref = tools.find(({ tool }) => tool.name === 'search_products')?.tool_ref;
  if (tool_ref) {
    const answer = await request('/webmcp/invoke', { method: 'POST', body: JSON.stringify({ tool_ref, input }) });
    console.log(`\nPOST /webmcp/invoke: search_products ${JSON.stringify(input)}`);
    console.log(`  ${answer.status ?? 'refused'}: ${JSON.stringify(answer.output ?? answer.message)}`);
  }
  console.log(`\nTry the others in the inspector: ${inspector}\nCtrl-C stops the server.`);
}

const isCommand = given.length > 0 && (!given[0].startsWith('-') || /^(--help|-h|--version|-V)$/.test(given[0]));
if (isCommand) pagewire(given, 'inherit');
else await showShop(given);
