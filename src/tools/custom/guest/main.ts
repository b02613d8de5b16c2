// Runs in QuickJS, before the tool's file.

import { errorMessage } from '../../../util/error-message.js';
import { logIgnored } from '../../../util/ignore.js';
import { boxValues, type RawDefinition, type SandboxCall } from '../protocol.js';
import { AbortSignal } from './abort.js';
import { installGlobals } from './globals.js';
import { createSandboxHelpers } from './helpers.js';
import { awaitWorkerReply, callWorker, connectToWorker, type WorkerBridge } from './worker-bridge.js';

export { answer } from './worker-bridge.js';

interface Definition {
  kind?: unknown;
  match?: { url_patterns?: unknown };
  tool?: { name?: unknown };
  execute?: unknown;
}

type Definitions = (Definition | undefined)[];

const { parse, stringify } = JSON;
let isExecuting = false;

export function start(host: WorkerBridge, file: () => Promise<unknown>, callAsJson?: string): void {
  const call: SandboxCall | undefined = callAsJson && parse(callAsJson);
  connectToWorker(host);
  installGlobals(fail);
  const helpers = createSandboxHelpers(use);
  Object.assign(globalThis, helpers, { browser: helpers });
  file()
    .then((value) => {
      if (!Array.isArray(value) || !value.length) throw 'The source has to evaluate to a non-empty array of tools.';
      return call ? execute(value, call) : Array.from(value, describe);
    })
    .then((result) => callWorker('return', stringify(result) ?? 'null'))
    .catch(fail);
}

function fail(thrown: unknown): void {
  let stack = '';
  try {
    stack = String((thrown as Error).stack);
  } catch (error) {
    // Anything can be thrown.
    logIgnored(error);
  }
  callWorker('throw', errorMessage(thrown), stack);
}

async function use(helper: string, args: unknown[]): Promise<unknown> {
  if (!isExecuting) throw new Error(`${helper} works only inside the execute of a cdp tool.`);
  return awaitWorkerReply((id) => callWorker('use', id, helper, boxValues(args)));
}

function execute(definitions: Definitions, { name, input, matches }: SandboxCall): unknown {
  const definition = definitions.find((each) => each?.tool?.name === name);
  if (typeof definition?.execute !== 'function')
    throw new Error(`The source has no tool "${name}" this time. It has to give the same tools whenever it runs.`);
  isExecuting = true;
  return definition.execute(input, { signal: new AbortSignal(), matches });
}

function describe(definition: Definitions[number]): RawDefinition {
  const { kind, match, tool, execute } = definition ?? {};
  const isFunction = typeof execute === 'function';
  return {
    kind,
    patterns: match?.url_patterns,
    tool,
    execute: isFunction && (kind !== 'page' || expressionOf(execute)),
  };
}

/** A method's source is no expression, and a bound or built-in function's is no code at all. */
function expressionOf(execute: unknown): string | true {
  const source = Function.prototype.toString.call(execute);
  return [source, `Object.values({${source}})[0]`].find(compiles) ?? true;
}

function compiles(expression: string): boolean {
  try {
    return Boolean(new Function(`return (${expression})`));
  } catch (error) {
    logIgnored(error);
    return false;
  }
}
