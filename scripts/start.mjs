// `npm start`: sets up what is missing, then shows the example shop, or runs the command that was given.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { resolve } from 'node:path';
import { ensureChromium, installAndBuild } from './set-up.mjs';

const given = process.argv.slice(2);
installAndBuild();
const needsNoBrowser = given.some((word) =>
  /^(--browser(=|$)|--cdp|--help|-h$|--version|-V$|help$|snippet$)/.test(word),
);
if (!needsNoBrowser) process.env.CHROME_PATH = ensureChromium();

async function pagewire(...args) {
  const cwd = process.env.INIT_CWD;
  const child = spawn(process.execPath, [resolve('dist/cli.js'), ...args], { stdio: 'inherit', cwd });
  // Ctrl-C reaches the command by itself, and it needs a moment to close its browser.
  const handlers = { SIGINT() {}, SIGTERM: () => child.kill() };
  for (const [signal, handler] of Object.entries(handlers)) process.on(signal, handler);
  const [code] = await once(child, 'exit');
  for (const [signal, handler] of Object.entries(handlers)) process.off(signal, handler);
  if (code !== 0) process.exit(code ?? 1);
}

async function showShop(flags) {
  const { startShop } = await import('../examples/serve-shop.mjs');
  const { url } = await startShop();
  for (const args of [
    ['list', url],
    ['call', url, 'search_products', '{"query":"green"}'],
  ]) {
    console.log(`\n$ pagewire ${args.map((word) => (word.startsWith('{') ? `'${word}'` : word)).join(' ')}`);
    await pagewire(...args, '--headless', ...flags);
  }
}

const isCommand = given.length > 0 && (!given[0].startsWith('-') || /^(--help|-h|--version|-V)$/.test(given[0]));
await (isCommand ? pagewire(...given) : showShop(given));
process.exit();
