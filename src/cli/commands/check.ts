import { type Finding, SEVERITIES } from '../../check/finding.js';
import { collectPageFindings } from '../../check/page-findings.js';
import { EXIT_CODES } from '../exit.js';
import { openOnePage, waitForTools } from '../start.js';
import { print, printJson } from '../terminal.js';
import type { ListFlags } from './list.js';

/** The flags of `pagewire check`. */
export interface CheckFlags extends ListFlags {
  strict?: boolean;
}

/** Runs `pagewire check`, which prints the findings about a page's tools. Resolves to the exit code. */
export async function check(url: string, flags: CheckFlags): Promise<number> {
  const { hub, page } = await openOnePage(url, flags, { diagnoses: true, watchRefusals: true });
  // Waits for the whole time, so that the verdict does not depend on which tools came first.
  await waitForTools(hub, flags, () => false);

  const findings = collectPageFindings(hub.registry, page);
  const count = (wanted: string): number => findings.filter(({ severity }) => severity === wanted).length;
  const passed = !count('error') && !(flags.strict && count('warning'));
  if (flags.json) printJson({ url: page.url, passed, findings });
  else {
    for (const finding of findings) print(`${describe(finding)}\n`);
    const counts = SEVERITIES.map((severity) => `${count(severity)} ${severity}${count(severity) === 1 ? '' : 's'}`);
    print(`${page.url} ${passed ? 'passed' : 'failed'}: ${counts.join(', ')}.`);
  }
  return passed ? EXIT_CODES.ok : EXIT_CODES.failed;
}

/** Everything after the first line is indented, so that a page's text can't pose as a finding. */
function describe({ severity, rule, tools, message, fix }: Finding): string {
  const heading = `${severity} ${rule}${tools.length ? `: ${tools.join(', ')}` : ''}`;
  return `${heading}\n${message}\nFix: ${fix}`.replaceAll('\n', '\n  ');
}
