// The entry of the bundle that runs inside QuickJS, before the tool's source.

import { errorMessage } from '../../../../util/error-message.js';
import { logIgnored } from '../../../../util/ignore.js';
import { boxValues, type RawDefinition, type SandboxCall } from '../protocol.js';
import { AbortSignal } from './abort.js';
import { installGlobals, reportEnvironmentReads } from './globals.js';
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

/**
 * Evaluates a custom tool's source, then runs the tool that `callAsJson` names, or else describes all its tools. The
 * worker calls this export by name.
 */
export function start(host: WorkerBridge, file: () => Promise<unknown>, callAsJson?: string): void {
  const call: SandboxCall | undefined = callAsJson && parse(callAsJson);
  connectToWorker(host);
  installGlobals(fail);
  if (!call) reportEnvironmentReads();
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

/**
 * The function's source as an expression, or `true` if it has none. A method has to be wrapped, and a bound or built-in
 * function has no source.
 */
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
