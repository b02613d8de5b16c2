// Runs an agent's script as a function on a handle of its document. A handle goes with its document, so the script can't
// run in the next one, and the page's Content Security Policy does not apply to a debugger's functions.
import type { Protocol } from 'devtools-protocol';
import { type CompiledScript, type EvaluationDriver, SCRIPT_RUNNER_SOURCE_URL } from '../../../core/evaluation.js';
import { attempt } from '../../../util/ignore.js';
import { withTimeout } from '../../../util/timeout.js';
import { CdpError, type CdpSession } from '../connection.js';
import type { CdpFrame } from '../frame.js';
import { resolveFrameDocument } from '../main-world.js';
import type { CdpTabHandle } from '../tab-handle.js';
import { functionWithBundle, IsolatedWorld } from './isolated-world.js';

/** A page that gives no answer for this long counts as kept busy by the script. */
const BUSY_MS = 250;
/** How long the page gets to answer once its script has been terminated. */
const TERMINATION_MS = 2000;
const MARK_STOPPED = 'function () { this.isStopped = true; }';

let lastObjectGroup = 0;

/** The `evaluation` part of a tab's driver. */
export function createEvaluation(tab: CdpTabHandle): EvaluationDriver {
  return {
    async compile(frame: CdpFrame, source, elementIds) {
      const { session } = frame.target;
      const objectGroup = `pagewire-script-${++lastObjectGroup}`;
      const dispose = (): void => void session.sendMayFail('Runtime.releaseObjectGroup', { objectGroup });
      try {
        const { result, exceptionDetails } = await callOnDocument(frame, source, elementIds, objectGroup);
        if (!exceptionDetails) return { ...controlScript(tab, frame, result.objectId), dispose };
        dispose();
        return { syntaxError: exceptionDetails.exception?.description?.split('\n', 1)[0] ?? exceptionDetails.text };
      } catch (error) {
        dispose();
        throw error;
      }
    },
  };
}

async function callOnDocument(
  frame: CdpFrame,
  functionDeclaration: string,
  elementIds: number[],
  objectGroup: string,
): Promise<Protocol.Runtime.CallFunctionOnResponse> {
  const { session, frameId } = frame.target;
  const elements = await Promise.all(
    elementIds.map(async (id) => {
      const { backendNodeId } = await IsolatedWorld.use(frame, (world) => world.describeNode(id));
      return { objectId: (await session.send('DOM.resolveNode', { backendNodeId, objectGroup })).object.objectId };
    }),
  );
  const objectId =
    frame.frameId === frameId
      ? (await session.send('Runtime.evaluate', { expression: 'document', objectGroup })).result.objectId
      : await resolveFrameDocument(session, frame.frameId);
  return session.send('Runtime.callFunctionOn', { objectId, functionDeclaration, arguments: elements, objectGroup });
}

function controlScript(
  { id, lifecycle, session: tabSession }: CdpTabHandle,
  { target: { session } }: CdpFrame,
  objectId: string | undefined,
): Omit<CompiledScript, 'dispose'> {
  const markStopped = (): Promise<boolean> =>
    session.sendMayFail('Runtime.callFunctionOn', { objectId, functionDeclaration: MARK_STOPPED }).then(() => true);
  return {
    // `stop` gets the first turn, since a script can't catch that.
    run: (loopLimitMs) => runScript(session, objectId, loopLimitMs + 2 * BUSY_MS),
    async stop() {
      // The browser holds commands for a tab that waits for its server, and a busy page could never be left.
      if (lifecycle.awaitsServer(id)) await withTimeout(BUSY_MS, tabSession.sendMayFail('Page.stopLoading'));
      if (await withTimeout(BUSY_MS, markStopped())) return 'was-waiting';
      void session.sendMayFail('Runtime.terminateExecution');
      // A page that has just become idle would terminate this command, and none of its own scripts.
      return (await withTimeout(TERMINATION_MS, markStopped())) ? 'was-busy' : undefined;
    },
  };
}

async function runScript(
  session: CdpSession,
  objectId: string | undefined,
  maxLoopMs: number,
): ReturnType<CompiledScript['run']> {
  const body = `return bundle.run(this, ${maxLoopMs});\n//# sourceURL=${SCRIPT_RUNNER_SOURCE_URL}\n`;
  const { result, exceptionDetails } = await session.send('Runtime.callFunctionOn', {
    objectId,
    functionDeclaration: functionWithBundle('script-runner', body),
    awaitPromise: true,
    serializationOptions: { serialization: 'deep', maxDepth: 1 },
  });
  const values: unknown = result.deepSerializedValue?.value;
  if (exceptionDetails || !Array.isArray(values))
    throw new CdpError("The page has kept pagewire's own script from working");
  const [json, ...nodes] = values;
  return { reply: attempt(() => JSON.parse(json.value)), nodeIds: nodes.map((node) => node.value?.backendNodeId) };
}
