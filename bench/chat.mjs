// What streaming an answer costs the page, as the answer and the conversation before it grow.
import { readFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { launchChromium, startSite } from './support/harness.mjs';
import { median, rounded } from './support/measure.mjs';

const ROUNDS = 3;
const CASES = { '500 words': [500, 0], '5,000 words': [5000, 0], '5,000 words after 100 answers': [5000, 100] };

/** Runs in the page. Ten words come in each frame, in paragraphs of fifty. */
async function answer(words, isPaced) {
  const chat = document.querySelector('pagewire-chat');
  chat.provider = async function* () {
    for (let count = 10; count <= words; count += 10) {
      yield `A **bold** word, a [link](/${count}) and \`code\` among plain ones.${count % 50 ? ' ' : '\n\n'}`;
      if (isPaced) await new Promise(requestAnimationFrame);
    }
  };
  await chat.send('Go');
}

async function measure(browser, url, words, earlier) {
  const page = await browser.newPage();
  await page.goto(url);
  for (let count = 0; count < earlier; count++) await page.evaluate(answer, 200, false);
  const before = await page.metrics();
  await page.evaluate(answer, words, true);
  const after = await page.metrics();
  await page.close();
  return ((after.TaskDuration - before.TaskDuration) * 1000) / (words / 10);
}

export default async function chat() {
  const [site, browser] = await Promise.all([startSite(), launchChromium()]);
  const url = site.page('<script src="/dist/pagewire.chat.js"></script><pagewire-chat></pagewire-chat>');
  const costs = Object.fromEntries(Object.keys(CASES).map((name) => [name, []]));
  try {
    for (let round = 0; round < ROUNDS; round++)
      for (const [name, sizes] of Object.entries(CASES)) costs[name].push(await measure(browser, url, ...sizes));
  } finally {
    await browser.close();
    site.close();
  }
  const base = median(costs['500 words']);
  const row = (all) => ({ 'main thread, ms a frame': rounded(median(all)), ratio: rounded(median(all) / base) });
  console.table(Object.fromEntries(Object.entries(costs).map(([name, all]) => [name, row(all)])));
  console.log(`dist/pagewire.chat.js: ${gzipSync(readFileSync('dist/pagewire.chat.js')).length} bytes gzipped`);
}
