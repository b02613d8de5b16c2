// `npm run bench [-- name...]`: runs the benchmarks in bench/, one after another.
import { readdirSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { ensureChromium, installAndBuild } from './set-up.mjs';

const all = readdirSync('bench').flatMap((file) => (file.endsWith('.mjs') ? file.replace('.mjs', '') : []));
const chosen = process.argv.length > 2 ? process.argv.slice(2) : all;
const unknown = chosen.find((name) => !all.includes(name));
if (unknown) {
  console.error(`There is no benchmark "${unknown}". Choose from: ${all.join(', ')}.`);
  process.exit(2);
}

installAndBuild();
process.env.CHROME_PATH = ensureChromium();
console.log(`Node ${process.version}, ${availableParallelism()} cores`);
for (const name of chosen) {
  console.log(`\n${name}`);
  await (await import(`../bench/${name}.mjs`)).default();
}
