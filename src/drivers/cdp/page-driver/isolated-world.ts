import { readFileSync } from 'node:fs';
import type { Protocol } from 'devtools-protocol';
import type { InjectedScript } from '../../../core/injected-script.js';
import type { InjectedResult } from '../../../core/page-driver.js';
import { ignore } from '../../../util/ignore.js';
import { packageFilePath } from '../../../util/node/package-file.js';
import { CdpError, type CdpSession } from '../connection.js';
import type { CdpFrame } from '../frame.js';
import { DocumentInspector } from './inspection/document-inspector.js';
import { CALL_METHOD, type InspectedWorld } from './inspection/inspected-world.js';

/** The methods that search a whole document, and so need the closed shadow roots that have appeared since its last snapshot. */
const SEARCHES = new Set<keyof InjectedScript>(['locate', 'isTextVisible', 'focusedElement', 'maskPasswords']);
/** The name of pagewire's isolated world in every document. */
export const WORLD_NAME = 'pagewire';

const bundles = new Map<string, string>();
const openings = new WeakMap<CdpFrame, Promise<IsolatedWorld>>();
const worlds = new WeakMap<CdpFrame, IsolatedWorld>();
let lastGroup = 0;

/** The source of a function for `Runtime.callFunctionOn`, whose `body` has the exports of dist/<name>.js as `bundle`. */
export function functionWithBundle(name: string, body: string): string {
  if (!bundles.has(name)) bundles.set(name, readFileSync(packageFilePath(`dist/${name}.js`), 'utf8'));
  return `function () {${bundles.get(name)}\n${body}}`;
}

/** An argument of a call that is passed by its handle, and not as JSON. */
class NodeArgument {
  readonly objectId: string | undefined;

  constructor(objectId: string | undefined) {
    this.objectId = objectId;
  }
}

/** The injected script of one document, in an isolated world, where the page can neither see nor tamper with it. */
export class IsolatedWorld {
  readonly #session: CdpSession;
  readonly #contextId: number;
  readonly #objectId: string | undefined;
  readonly #inspector: DocumentInspector;

  private constructor(session: CdpSession, contextId: number, objectId: string | undefined) {
    this.#session = session;
    this.#contextId = contextId;
    this.#objectId = objectId;
    this.#inspector = new DocumentInspector(this.#inspectedWorld());
  }

  /** Runs `work` with a document's world. If that is open already it runs at once, so that commands keep their order. */
  static use<Result>(frame: CdpFrame, work: (world: IsolatedWorld) => Promise<Result>): Promise<Result> {
    const world = worlds.get(frame);
    if (world) return work(world);
    const opening = openings.get(frame) ?? IsolatedWorld.#open(frame);
    openings.set(frame, opening);
    opening.then(
      (opened) => worlds.set(frame, opened),
      () => openings.delete(frame),
    );
    return opening.then(work);
  }

  static async #open(frame: CdpFrame): Promise<IsolatedWorld> {
    const { session } = frame.target;
    const { executionContextId } = await session.send('Page.createIsolatedWorld', {
      frameId: frame.frameId,
      worldName: WORLD_NAME,
    });
    const functionDeclaration = functionWithBundle('access', 'return bundle.open();');
    const { objectId } = resultOf(
      await session.send('Runtime.callFunctionOn', { executionContextId, functionDeclaration }),
    );
    return new IsolatedWorld(session, executionContextId, objectId);
  }

  async call<Method extends keyof InjectedScript>(
    method: Method,
    ...args: Parameters<InjectedScript[Method]>
  ): InjectedResult<Method> {
    if (SEARCHES.has(method)) await this.#inspector.revealContent();
    // A mask that still waits for its inspection must not be put on after this.
    else if (method === 'unmask') await this.#inspector.whenIdle();
    return (await this.#send(method, args, { returnByValue: true })).value;
  }

  /** CDP's description of an element, which has its `backendNodeId` and, for an `<iframe>`, its frame's id. */
  async describeNode(id: number): Promise<Protocol.DOM.Node> {
    const { objectId } = await this.#send('elementById', [id]);
    return this.#session
      .send('DOM.describeNode', { objectId })
      .then(({ node }) => node)
      .finally(() => this.#release(objectId));
  }

  /** Runs `use` with the element that holds a child frame, as an argument for `call`. */
  async withFrameElement<Result>(frameId: string, use: (owner: unknown) => Promise<Result>): Promise<Result> {
    return this.withNode((await this.#session.send('DOM.getFrameOwner', { frameId })).backendNodeId, use);
  }

  /** Runs `use` with a node of this document, as an argument for `call`. */
  async withNode<Result>(backendNodeId: number, use: (node: unknown) => Promise<Result>): Promise<Result> {
    const node = await this.#handleOf(backendNodeId);
    return use(node).finally(() => this.#release(node.objectId));
  }

  /** Tells the document's script all that it can't see by itself. */
  inspectDocument(): Promise<void> {
    return this.#inspector.inspect();
  }

  /** The script as `DocumentInspector` uses it. */
  #inspectedWorld(): InspectedWorld {
    const session = this.#session;
    const withGroup = <Result>(use: (objectGroup: string) => Promise<Result>): Promise<Result> => {
      const objectGroup = `pagewire-inspection-${++lastGroup}`;
      return use(objectGroup).finally(() => void session.sendMayFail('Runtime.releaseObjectGroup', { objectGroup }));
    };
    return {
      session,
      pageObjectsSource: () => functionWithBundle('page-objects', 'return bundle.serve(this);'),
      call: async (method, ...args) => (await this.#send(method, args, { returnByValue: true })).value,
      getNodes: (method, ...args) =>
        withGroup(async (objectGroup) => {
          const serializationOptions = { serialization: 'deep', maxDepth: 1 } as const;
          const { deepSerializedValue } = await this.#send(method, args, { serializationOptions, objectGroup });
          return (deepSerializedValue?.value ?? []).map(({ value }: Protocol.Runtime.DeepSerializedValue) => value);
        }),
      giveNodes: (method, nodes) =>
        withGroup(async (objectGroup) => {
          const handles = await Promise.all(nodes.map((node) => this.#handleOf(node, objectGroup).catch(ignore())));
          await this.#send(method, handles);
        }),
    };
  }

  async #handleOf(backendNodeId: number, objectGroup?: string): Promise<NodeArgument> {
    const executionContextId = this.#contextId;
    const { object } = await this.#session.send('DOM.resolveNode', { backendNodeId, executionContextId, objectGroup });
    return new NodeArgument(object.objectId);
  }

  #release(objectId: string | undefined): void {
    if (objectId) void this.#session.sendMayFail('Runtime.releaseObject', { objectId });
  }

  async #send(
    method: string,
    args: unknown[],
    options?: Partial<Protocol.Runtime.CallFunctionOnRequest>,
  ): Promise<Protocol.Runtime.RemoteObject> {
    const command = {
      objectId: this.#objectId,
      functionDeclaration: CALL_METHOD,
      arguments: [method, ...args].map((value) => (value instanceof NodeArgument ? value : { value })),
      awaitPromise: true,
      ...options,
    };
    return resultOf(await this.#session.send('Runtime.callFunctionOn', command));
  }
}

function resultOf({
  result,
  exceptionDetails,
}: Protocol.Runtime.CallFunctionOnResponse): Protocol.Runtime.RemoteObject {
  if (!exceptionDetails) return result;
  throw new CdpError(
    `pagewire's script failed in the page: ${exceptionDetails.exception?.description?.split('\n', 1)[0]}`,
  );
}
