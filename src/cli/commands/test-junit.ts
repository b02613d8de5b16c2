import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import XmlBuilder from 'fast-xml-builder';
import { PagewireError } from '../../core/errors.js';
import { escapeControlCharacters } from '../../util/control-characters.js';
import { errorMessage } from '../../util/error-message.js';
import { type CaseReport, caseDetails, caseStatus, countByStatus, NOT_FINISHED_MESSAGE } from './test-report.js';

/** Returns a function that writes the JUnit report to `path`, replacing it each time. `suite` is the evals file. */
export function createJunitWriter(path: string, suite: string): (reports: CaseReport[]) => void {
  const refuse = (cause: string): never => {
    throw new PagewireError('invalid_input', `--junit ${path} can't be written: ${cause}. Name another file.`);
  };
  if (resolve(path) === resolve(suite)) refuse('it is the evals file');
  return (reports) => {
    try {
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, junitXml(suite, reports));
    } catch (cause) {
      refuse(errorMessage(cause));
    }
  };
}

/** Formats the results of `pagewire test` as JUnit XML. */
function junitXml(suite: string, reports: CaseReport[]): string {
  const { failed, error, skipped } = countByStatus(reports);
  const totals = { '@tests': reports.length, '@failures': failed, '@errors': error, '@time': secondsOf(reports) };
  const testcase = reports.map((report) => testcaseOf(suite, report));
  const builder = new XmlBuilder({
    ignoreAttributes: false,
    attributeNamePrefix: '@',
    format: true,
    suppressBooleanAttributes: false,
  });
  const xml: string = builder.build({
    '?xml': { '@version': '1.0', '@encoding': 'UTF-8' },
    testsuites: {
      '@name': 'pagewire',
      ...totals,
      testsuite: { '@name': suite, ...totals, '@skipped': skipped, testcase },
    },
  });
  // XML has no way to write control characters, or these two.
  return escapeControlCharacters(xml.toWellFormed()).replace(/[\ufffe\uffff]/g, '\ufffd');
}

function testcaseOf(suite: string, report: CaseReport): object {
  const status = caseStatus(report);
  const details = caseDetails(report).join('\n');
  const [first] = report.runs.flatMap(({ failures }) => failures);
  const fault = {
    '@type': first?.kind,
    '@message': (first?.message ?? NOT_FINISHED_MESSAGE).split('\n')[0],
    '#text': details,
  };
  const verdicts = {
    passed: details && { 'system-out': details },
    failed: { failure: fault },
    error: { error: fault },
    skipped: { skipped: { '@message': details } },
  };
  return { '@name': report.name, '@classname': suite, '@time': secondsOf([report]), ...verdicts[status] };
}

function secondsOf(reports: CaseReport[]): number {
  return reports.flatMap(({ runs }) => runs).reduce((sum, { duration_ms }) => sum + duration_ms, 0) / 1000;
}
