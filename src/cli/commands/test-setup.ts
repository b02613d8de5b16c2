// The `emulate` and `mocks` of a `pagewire test` case. They are calls of the built-in tools, made before the page loads.
import type { EvalCase } from '../../check/evals/format.js';
import { PagewireError } from '../../core/errors.js';
import type { Page } from '../../core/page.js';
import { progressFromSignal } from '../../core/progress.js';
import type { Host } from '../../host/host.js';
import { ClientSession } from '../../hub/clients/client-session.js';
import type { Hub, ToolDefinition } from '../../hub/hub.js';
import { parseTypedUrlOrFile } from '../../sources/browser/url.js';
import { emulateTool, settingsOfDevice } from '../../tools/built-in/emulate.js';
import { MAX_MOCKS, mockTool, parseMockCommand } from '../../tools/built-in/mock.js';
import { requireAutomation, type TabContext } from '../../tools/context.js';
import { readBuiltInInput } from '../../tools/define-tool.js';
import { parseSettings } from '../../tools/page/emulation/arguments.js';
import { describeMockTarget } from '../../tools/page/mock-rules.js';
import { navigateAndSettle } from '../../tools/page/steps.js';
import { runInTab } from '../../tools/page/tab-queue.js';
import { ignore } from '../../util/ignore.js';
import type { JsonObject } from '../../util/json.js';
import type { EvalsFile } from './test-file.js';

/** A case has one tab, which it gets new, so these arguments of the tools have nothing to stand for. */
const KEYS_FOR_SESSIONS = ['page', 'off', 'reset'];

/** The tool calls that set a case up, in order. */
function setupCalls({ emulate, mocks }: EvalCase): { tool: ToolDefinition; input: JsonObject }[] {
  return [
    ...(emulate ? [{ tool: emulateTool, input: emulate }] : []),
    ...(mocks ?? []).map((input) => ({ tool: mockTool, input })),
  ];
}

/** Throws `invalid_input`, with the place in the file, for arguments that the tools would refuse. */
export async function checkCaseSetups({ cases, locationOf }: EvalsFile): Promise<void> {
  for (const evalCase of cases)
    for (const { tool, input } of setupCalls(evalCase))
      try {
        if (input === evalCase.mocks?.[MAX_MOCKS]) refuse(`A case may have ${MAX_MOCKS} mocks. Join some with *.`);
        await checkArguments(tool, input);
      } catch (error) {
        if (!(error instanceof PagewireError)) throw error;
        refuse(`${locationOf(input)}: ${error.message}`);
      }
}

async function checkArguments(tool: ToolDefinition, given: JsonObject): Promise<void> {
  const needless = KEYS_FOR_SESSIONS.find((key) => key in given);
  if (needless) refuse(`"${needless}" means nothing in a case, which has a new tab of its own. Remove it.`);
  const input = readBuiltInInput(tool, withoutComment(given));
  if (tool === mockTool) {
    if (parseMockCommand(input).do !== 'add')
      refuse('It has no url. Give a pattern, and a status, body, delay or fail.');
    return;
  }
  parseSettings(input);
  if (input.device) await settingsOfDevice(input.device as string);
}

/**
 * Opens a tab at `url`, with the case's emulation and mocks in force from its first request. They end with the tab. Only
 * going offline waits until the page has loaded.
 */
export async function openCasePage(host: Host, url: string, evalCase: EvalCase, signal: AbortSignal): Promise<Page> {
  const calls = setupCalls(evalCase);
  if (!calls.length) return host.open(url);
  const { hub } = host;
  const address = parseTypedUrlOrFile(url);
  const page = await host.open('about:blank');
  const session = createSession(hub);
  async function call(tool: ToolDefinition, input: JsonObject): Promise<void> {
    const prepared = tool.prepare({ hub, session, input, page: page.id });
    const { status, errorText = status } = await session.call(prepared, { signal });
    if (status !== 'completed') throw new PagewireError('unavailable', `${tool.name} failed: ${errorText}`);
  }
  try {
    let goesOffline = false;
    for (const { tool, input: given } of calls) {
      const input = readBuiltInInput(tool, withoutComment(given));
      goesOffline ||= input.network === 'offline';
      await call(tool, input.network === 'offline' ? { ...input, network: 'online' } : input);
    }
    // webmcp_navigate would refuse a file, which the user may name.
    await useTab(hub, page, signal, (context) => navigateAndSettle(context, address));
    if (goesOffline) await call(emulateTool, { network: 'offline' });
    return page;
  } catch (error) {
    await page.close?.();
    throw error;
  }
}

/** A sentence for each mock that no request has matched, since the case has then not tested what it was meant to. */
export async function describeUnusedMocks(hub: Hub, page: Page, signal: AbortSignal): Promise<string[]> {
  let notes = [
    "It is not known whether the mocks matched any request, since the tab has closed or left the case's site.",
  ];
  await useTab(hub, page, signal, async (context) => {
    const unused = (await requireAutomation(context, 'listMocks')()).filter(({ matched }) => !matched);
    notes = unused.map(({ mock }) => `The mock for ${describeMockTarget(mock)} matched no request.`);
  }).catch(ignore());
  return notes;
}

async function useTab(
  hub: Hub,
  page: Page,
  signal: AbortSignal,
  work: (tab: TabContext) => Promise<void>,
): Promise<void> {
  const progress = progressFromSignal(signal);
  await runInTab(
    { hub, page, progress, session: createSession(hub), options: {}, publicSteps: new Set() },
    { needs: 'act', run: (context) => work(context).then(() => ({ status: 'completed' })) },
  );
}

function createSession(hub: Hub): ClientSession {
  return new ClientSession(hub, { kind: 'local', caller: 'test', tracksChanges: false });
}

function withoutComment({ comment: _, ...input }: JsonObject): JsonObject {
  return input;
}

function refuse(message: string): never {
  throw new PagewireError('invalid_input', message);
}
