import { expectedCallsRunner } from '../../check/evals/expected-calls-runner.js';
import { type EvalCase, evalCaseName } from '../../check/evals/format.js';
import { type EvalRun, type EvalRunner, runEvalCase } from '../../check/evals/run.js';
import { findSecretsInCase, maskEvalRun } from '../../check/evals/secrets.js';
import { PagewireError } from '../../core/errors.js';
import type { Page } from '../../core/page.js';
import { debuggingDenial } from '../../core/url-policy.js';
import type { Host } from '../../host/host.js';
import { ensureCallLog } from '../../hub/call-log.js';
import type { Hub } from '../../hub/hub.js';
import { parseTypedUrlOrFile } from '../../sources/browser/url.js';
import { expandHome } from '../../util/node/home.js';
import { SecretMask } from '../../util/secret-mask.js';
import { beforeExit, EXIT_CODES, exitWhenStdoutCloses } from '../exit.js';
import type { ModelFlags } from '../flags/model.js';
import { type Flags, startHost, withPageAccessAllowed } from '../start.js';
import { print, printJson, warn } from '../terminal.js';
import type { ListFlags } from './list.js';
import { type EvalsFile, readEvalsFile } from './test-file.js';
import {
  type CaseReport,
  caseStatus,
  countByStatus,
  describeCase,
  formatTestSummary,
  jsonReport,
} from './test-report.js';
import { checkCaseSetups, describeUnusedMocks, openCasePage } from './test-setup.js';

/** The flags of `pagewire test`. */
export interface TestFlags extends ListFlags, ModelFlags {
  wait: number;
  runs: number;
  maxTurns?: number;
  junit?: string;
  allowException?: string[];
  pageAccess?: 'debug';
}

type HostFlags = Omit<TestFlags, 'pageAccess'> & Flags;

/** Runs `pagewire test`, which runs a file of cases against a page's tools. Resolves to the exit code. */
export async function test(url: string, path: string, flags: TestFlags): Promise<number> {
  const prepared = await prepare(url, expandHome(path), flags).catch((error) => {
    if (!(error instanceof PagewireError)) throw error;
    warn(error.message);
  });
  if (!prepared) return EXIT_CODES.usage;
  const { file, fileMask, runner, reports, save } = prepared;
  const stopping = new AbortController();
  // Added before any browser's clean-up, so that a run which Ctrl-C ends is not reported, and no other begins.
  beforeExit(() => stopping.abort());
  // Cases that have not run have not passed.
  exitWhenStdoutCloses(EXIT_CODES.failed);
  const runOnce = createCaseRunner(url, runner, hostFlags(file, flags), stopping.signal);

  let hasPage = true;
  for (const [index, report] of reports.entries()) {
    while (hasPage && !report.skipped && report.runs.length < flags.runs) {
      const began = performance.now();
      const mask = new SecretMask(fileMask);
      const run = await runOnce(file.cases[index] as EvalCase, mask);
      if (stopping.signal.aborted) return EXIT_CODES.failed;
      // A case without a name goes by its first message, which may give a model the password.
      report.name = mask.maskText(report.name);
      const failures = run.failures.map(({ about, ...rest }) => ({ ...rest, place: about && file.locationOf(about) }));
      report.runs.push({ ...run, failures, duration_ms: Math.round(performance.now() - began) });
      hasPage = !failures.some(({ kind }) => kind === 'page');
    }
    if (!flags.json) print(describeCase(report));
    save();
    if (!hasPage) break;
  }

  const counts = countByStatus(reports);
  const passed = counts.passed > 0 && !counts.failed && !counts.error;
  if (flags.json) printJson(jsonReport(url, passed, reports));
  else print(`\n${formatTestSummary(url, passed, reports)}`);
  if (reports.every((report) => caseStatus(report) === 'skipped'))
    warn('Every case was skipped, so nothing was tested.');
  if (!hasPage) return EXIT_CODES.unavailable;
  return passed ? EXIT_CODES.ok : EXIT_CODES.failed;
}

/** Finds errors in the file, the model's settings and --junit before a browser starts. */
async function prepare(
  url: string,
  path: string,
  flags: TestFlags,
): Promise<{ file: EvalsFile; fileMask: SecretMask; runner: EvalRunner; reports: CaseReport[]; save(): void }> {
  const reports: CaseReport[] = [];
  const junit =
    flags.junit === undefined
      ? undefined
      : (await import('./test-junit.js')).createJunitWriter(expandHome(flags.junit), path);
  const save = (): void => junit?.(reports);
  const runner = await createEvalRunner(flags);
  const file = await readEvalsFile(path);
  await checkCaseSetups(file);
  await assertMocksAllowed(url, file, flags);
  const secrets = file.cases.map((each) => findSecretsInCase(each));
  const fileMask = new SecretMask().add(secrets.flat(), 'later');
  for (const [index, each] of file.cases.entries())
    reports.push({
      name: new SecretMask(fileMask).add(secrets[index] ?? []).maskText(evalCaseName(each, index)),
      place: file.locationOf(each),
      skipped: runner.skipReason(each),
      wanted: flags.runs,
      runs: [],
    });
  // Written now, so that no earlier report stays and claims a pass, however the command ends.
  save();
  return { file, fileMask, runner, reports, save };
}

/**
 * A mock can put a script into a page, and a file of cases may be somebody else's. So with mocks, page access has the
 * defaults that it has for an agent.
 */
function hostFlags({ cases }: EvalsFile, flags: TestFlags): HostFlags {
  return cases.some(({ mocks }) => mocks?.length) ? flags : { ...flags, ...withPageAccessAllowed(flags) };
}

async function assertMocksAllowed(url: string, { cases, locationOf }: EvalsFile, flags: TestFlags): Promise<void> {
  const first = cases.find(({ mocks }) => mocks?.length)?.mocks;
  if (!first) return;
  // A host starts no browser until a page is opened.
  const host = startHost(flags);
  await host.close();
  const denial = debuggingDenial(host.hub.policy, parseTypedUrlOrFile(url).href);
  if (denial) throw new PagewireError('denied', `${locationOf(first)}: This case has mocks. ${denial.message}`);
}

async function createEvalRunner(flags: TestFlags): Promise<EvalRunner> {
  if (flags.modelUrl === undefined) {
    if (flags.model === undefined && flags.provider === undefined) return expectedCallsRunner;
    throw new PagewireError(
      'invalid_input',
      '--model and --provider need --model-url. Without all three, no model is used.',
    );
  }
  const [{ createModelRunner }, { resolveModelSettings, describeModelError }, { PROVIDERS }] = await Promise.all([
    import('../../fronts/agent/eval-runner.js'),
    import('../model-settings.js'),
    import('../../fronts/agent/providers/by-name.js'),
  ]);
  const settings = resolveModelSettings(flags.modelUrl, { ...flags, model: flags.model ?? process.env.PAGEWIRE_MODEL });
  return createModelRunner({
    provider: PROVIDERS[settings.provider].create(settings),
    maxTurns: flags.maxTurns,
    describeError: (error) => describeModelError(error, settings),
  });
}

/**
 * Each run gets a new browser, so nothing in a throw-away profile reaches the next run, and nothing ever has to be
 * cleared from a person's own profile. A browser that pagewire attaches to is kept, and each run gets a new tab in it.
 */
function createCaseRunner(
  url: string,
  runner: EvalRunner,
  flags: HostFlags,
  signal: AbortSignal,
): (each: EvalCase, mask: SecretMask) => Promise<EvalRun> {
  let attached: Host | undefined;
  return async (evalCase, mask) => {
    // The browser drops a tool's outputSchema, which only the watch on registerTool sees.
    const host = attached ?? startHost(flags, { watchExceptions: true, watchRefusals: true });
    if (flags.cdp) attached = host;
    const { hub } = host;
    const stopListening = ensureCallLog(hub).onSecrets(({ secrets, hasEnded }) => hasEnded && mask.add(secrets));
    try {
      const page = await openCasePage(host, url, evalCase, signal);
      const context = { hub, page, signal, waitMs: flags.wait * 1000, calls: [] };
      const run = await runEvalCase(evalCase, runner, context, flags.allowException ?? []);
      if (evalCase.mocks?.length) run.notes = await describeUnusedMocks(hub, page, signal);
      mask.add(findSecretsInCase(evalCase, context));
      if (attached) await closeWithPopUps(hub, page);
      return maskEvalRun(run, mask);
    } catch (error) {
      if (!(error instanceof PagewireError)) throw error;
      return { calls: [], failures: [{ kind: 'page', message: error.message }] };
    } finally {
      stopListening();
      if (!attached) await host.close();
    }
  };
}

async function closeWithPopUps(hub: Hub, page: Page): Promise<void> {
  const popUps = hub.registry.pages().filter(({ openerId }) => openerId === page.id);
  await Promise.all([page.close?.(), ...popUps.map((popUp) => closeWithPopUps(hub, popUp))]);
}
