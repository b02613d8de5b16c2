import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { declaredLimits } from '../scripts/limits.mjs';
import { runPagewire } from './support/pagewire.js';

const PAGES = ['README.md', ...readdirSync('docs').flatMap((file) => (file.endsWith('.md') ? `docs/${file}` : []))];
const help = async (...command) => (await runPagewire([...command, '--help'])).stdout.trim();
const block = (text) => `\`\`\`\n${text}\n\`\`\``;

// After a change to a command, `npm test -- test/docs --update` writes the page anew.
test('docs/reference.md is what --help says', async () => {
  const overview = await help();
  const commands = [
    ...overview
      .split('Commands:')[1]
      .split('\n\n')[0]
      .matchAll(/^ {2}(?!help)(\w+)/gm),
  ].map(([, name]) => name);
  const firstShownBy = new Map();
  const sections = [];
  for (const command of commands) {
    const paragraphs = (await help(command)).split('\n\n').map((paragraph) => {
      const [heading] = paragraph.split('\n');
      const words = paragraph.replace(/\s+/g, ' ');
      if (!/^(?!Options|Arguments)[^:]+:$/.test(heading)) return paragraph;
      if (firstShownBy.has(words)) return `${heading.replace(/ \(.*\)/, '')} as for ${firstShownBy.get(words)}`;
      firstShownBy.set(words, command);
      return paragraph;
    });
    sections.push(`## ${command}\n\n${block(paragraphs.join('\n\n'))}`);
  }
  const intro = 'This page is made from `--help`. A group of flags that several commands share is shown once.';
  const page = `${['# Commands and flags', intro, block(overview), ...sections].join('\n\n')}\n`;
  await expect(page).toMatchFileSnapshot('../docs/reference.md');
});

test('docs/limits.md gives every limit with its value', () => {
  const rows = readFileSync('docs/limits.md', 'utf8').matchAll(/^\| `([A-Z_]+)` +\| ([\d,]+) /gm);
  const documented = [...rows].map(([, name, value]) => [name, Number(value.replaceAll(',', ''))]);
  expect(documented.sort()).toEqual(declaredLimits().sort());
});

test('links between pages lead somewhere, and the README names every page', () => {
  const links = PAGES.flatMap((page) =>
    [...readFileSync(page, 'utf8').matchAll(/\]\((?!https?:)([^)#]+)/g)].map(([, target]) =>
      join(dirname(page), target),
    ),
  );
  expect(links.filter((path) => !existsSync(path))).toEqual([]);
  const readme = readFileSync('README.md', 'utf8');
  expect(PAGES.slice(1).filter((page) => !readme.includes(`(${page})`))).toEqual([]);
});
