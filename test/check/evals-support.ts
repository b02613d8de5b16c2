import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { BROWSER_FLAGS, runPagewire } from '../support/pagewire.js';
import { temporaryFolder } from '../support/temporary-folder.js';

export const call = (functionName, rest) => ({ functionName, ...rest });
export const says = (content) => ({ role: 'user', type: 'message', content });
export const evalCase = (name, ...expectedCall) => ({ name, messages: [says(name)], expectedCall });

/** `cases` is a value, or the file's text. */
export function evalsFile(cases) {
  const path = join(temporaryFolder(), 'evals.json');
  writeFileSync(path, typeof cases === 'string' ? cases : JSON.stringify(cases, null, 2));
  return path;
}

export function runEvals(url, cases, flags = [], options) {
  const browser = flags.includes('--cdp') ? [] : BROWSER_FLAGS;
  return runPagewire(['test', url, evalsFile(cases), ...browser, ...flags], options);
}

/** The JSON report, with each case's failures by its name. */
export async function reportOf(url, cases, flags = [], options) {
  const { code, stdout } = await runEvals(url, cases, [...flags, '--json'], options);
  const report = JSON.parse(stdout);
  const failures = report.cases.map(({ name, runs }) => [name, runs.flatMap((run) => run.failures)]);
  return { ...report, code, failures: Object.fromEntries(failures) };
}
