import { MAX_RESULT_SIZE } from '../../core/limits.js';
import { isObject, type JsonObject } from '../../core/tool.js';
import { CdpError, type Session } from './cdp.js';

/** The page shares a world with the port and can bend it, so the size is checked with nothing but operators. */
const ASK = `async function (method, a, b, c) {
  const text = await this[method](a, b, c);
  return typeof text === 'string' && text.length <= ${3 * MAX_RESULT_SIZE} ? text : '';
}`;

/** Calls a method of the `Port` in page/injected.ts. The answer is as untrusted as the page. */
export type AskPort = (
  method: 'next' | 'refresh' | 'call' | 'callAndHold' | 'take' | 'cancel' | 'close',
  ...parts: (string | number)[]
) => Promise<JsonObject>;

/** Starts the reader in a frame's main world. The handle dies with the document, so no call can reach the next one. */
export async function openPort(
  session: Session,
  frameId: string,
  isSessionRoot: boolean,
  source: string,
): Promise<AskPort> {
  const { result, exceptionDetails } = isSessionRoot
    ? await session.send('Runtime.evaluate', { expression: `(${source})()` })
    : await session.send('Runtime.callFunctionOn', {
        objectId: await documentOf(session, frameId),
        functionDeclaration: source,
      });
  const { objectId } = result;
  if (exceptionDetails || !objectId) throw new CdpError('The page broke the reader of its tools');

  return async (...parts) => {
    const reply = await session.send('Runtime.callFunctionOn', {
      objectId,
      functionDeclaration: ASK,
      arguments: parts.map((value) => ({ value })),
      awaitPromise: true,
    });
    return readAnswer(reply.result.value);
  };
}

/** Without `Runtime.enable`, the way into a child's main world leads through its element. */
async function documentOf(session: Session, frameId: string): Promise<string | undefined> {
  const { backendNodeId } = await session.send('DOM.getFrameOwner', { frameId });
  const { node } = await session.send('DOM.describeNode', { backendNodeId });
  const { object } = await session.send('DOM.resolveNode', { backendNodeId: node.contentDocument?.backendNodeId });
  return object.objectId;
}

function readAnswer(text: string): JsonObject {
  try {
    const answer: unknown = JSON.parse(text);
    return isObject(answer) ? answer : {};
  } catch {
    return {};
  }
}
