import { readFileSync } from 'node:fs';

/** The environment variables that give a pagewire these limits. See scripts/limits.mjs. */
export function withLimits(limits) {
  const documented = readFileSync('docs/limits.md', 'utf8');
  const unknown = Object.keys(limits).filter((name) => !documented.includes(`| \`${name}\` `));
  if (unknown.length) throw new Error(`docs/limits.md has no limit named ${unknown.join(' or ')}.`);
  return Object.fromEntries(Object.entries(limits).map(([name, value]) => [`PAGEWIRE_TEST_${name}`, `${value}`]));
}

/**
 * Sets limits for a whole test file, and for the processes that it starts. A module reads its limits as it loads, so
 * this has to run before the imports: `await vi.hoisted(async () => (await import('…/limits.js')).setLimits({ … }))`.
 */
export function setLimits(limits) {
  Object.assign(process.env, withLimits(limits));
}
