// The CDP sessions that one call of a custom tool gets for itself. Its interception, emulation and scripts for new
// documents belong to these sessions, so they end with the call and never touch pagewire's own.
import type { Protocol } from 'devtools-protocol';
import type {
  CdpEventListener,
  RawBrowserSession,
  RawTargetSession,
  ScriptResult,
  SendCdpCommand,
} from '../../../core/raw-cdp-driver.js';
import type { CdpConnection, CdpSession } from '../connection.js';
import { NetworkManager } from '../network-manager.js';

/** A `RawBrowserSession` with the session that its targets' sessions are children of. */
export interface BrowserSession extends RawBrowserSession {
  readonly session: CdpSession;
}

/** The domains that Kernel enables in every session. */
const ENABLED_DOMAINS = ['Page', 'DOM', 'Runtime', 'Network'] as const;

/** Opens a new session of the browser target for a custom tool. */
export async function connectToBrowser(connection: CdpConnection, onEvent: CdpEventListener): Promise<BrowserSession> {
  const { root } = connection;
  const { sessionId } = await root.send('Target.attachToBrowserTarget');
  const session = connection.createSession(sessionId, root);
  session.events.add(onEvent);
  return {
    session,
    send: (method, params) => session.send(method, params),
    detach: () => void root.sendMayFail('Target.detachFromTarget', { sessionId }),
  };
}

/** Opens a new session of a tab or a frame for a custom tool. `trackScript` gets each command that may run a script. */
export async function attachToTarget(
  connection: CdpConnection,
  { session: parent }: BrowserSession,
  targetId: string,
  trackScript: <Reply>(reply: Promise<Reply>) => Promise<Reply>,
): Promise<RawTargetSession> {
  const { sessionId } = await parent.send('Target.attachToTarget', { targetId, flatten: true });
  const session = connection.createSession(sessionId, parent);
  const network = new NetworkManager();
  network.watch(session);
  let origin: string | undefined;
  session.on('Runtime.executionContextCreated', ({ context }) => {
    if (context.auxData?.isDefault && context.auxData.frameId === targetId) ({ origin } = context);
  });
  const send: SendCdpCommand = (method, params) => {
    const reply = session.send(method, params);
    return method.startsWith('Runtime.') ? trackScript(reply) : reply;
  };
  return {
    send,
    detach: () => void parent.sendMayFail('Target.detachFromTarget', { sessionId }),
    enableEvents: () => Promise.all(ENABLED_DOMAINS.map((name) => session.sendMayFail(`${name}.enable`))),
    onEvent: (listener) => void session.events.add(listener),
    onEnd: (listener) => session.onEnd(listener),
    evaluate: (expression) =>
      send('Runtime.evaluate', { expression, awaitPromise: true, returnByValue: true }).then(toScriptResult),
    origin: () => origin,
    isNetworkIdle: (ms, since) => network.isIdleFor(ms, since),
  };
}

/** Reads the reply to `Runtime.evaluate` or `Runtime.callFunctionOn`. */
export function toScriptResult({ result, exceptionDetails }: Protocol.Runtime.EvaluateResponse): ScriptResult {
  if (!exceptionDetails) return { value: result.value };
  const { exception, text } = exceptionDetails;
  const thrownValue = exception && 'value' in exception ? `${text} ${exception.value}` : text;
  return { exception: exception?.description ?? thrownValue };
}
