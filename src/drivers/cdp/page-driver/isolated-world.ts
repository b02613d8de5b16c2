import { readFileSync } from 'node:fs';
import type { Protocol } from 'devtools-protocol';
import { type InjectedScript, insertReferences } from '../../../core/injected-script.js';
import { ignore } from '../../../util/ignore.js';
import { packageFilePath } from '../../../util/node/package-file.js';
import { CdpError, type CdpSession } from '../connection.js';
import type { CdpFrame } from '../frame.js';
import { findNodesWithClickListeners } from './click-listeners.js';

/** Of one document, the elements that are found to be clickable by their listeners alone, and the shadow roots that are searched for them. */
export const MAX_CLICK_LISTENERS = 10_000;

const CALL = 'function (method, ...given) { return this[method](...given); }';

const bundles = new Map<string, string>();
const openings = new WeakMap<CdpFrame, Promise<IsolatedWorld>>();
const worlds = new WeakMap<CdpFrame, IsolatedWorld>();
/** One count for all documents and tabs, so that a reference never means something else in another. */
let lastReference = 0;
let lastGroup = 0;

/** The source of a function that has one of the page bundles as `bundle`. */
export function functionWithBundle(name: string, body: string): string {
  if (!bundles.has(name)) bundles.set(name, readFileSync(packageFilePath(`dist/${name}.js`), 'utf8'));
  return `function () {${bundles.get(name)}\n${body}}`;
}

export function wasEverGiven(reference: number): boolean {
  return reference <= lastReference;
}

/** A node, as an argument of a call. */
class Handle {
  readonly objectId: string | undefined;

  constructor(objectId: string | undefined) {
    this.objectId = objectId;
  }
}

/** One document, through a world of pagewire's own in it. The page can neither see that nor bend it. */
export class IsolatedWorld {
  readonly frame: CdpFrame;
  readonly session: CdpSession;
  readonly #contextId: number;
  readonly #objectId: string | undefined;
  readonly #references = new Map<number, number>();
  readonly #elements = new Map<number, number>();
  readonly #listeners = new Set<number>();

  private constructor(frame: CdpFrame, contextId: number, objectId: string | undefined) {
    this.frame = frame;
    this.session = frame.target.session;
    this.#contextId = contextId;
    this.#objectId = objectId;
  }

  static of(frame: CdpFrame): Promise<IsolatedWorld> {
    const opening = openings.get(frame) ?? IsolatedWorld.#open(frame);
    openings.set(frame, opening);
    opening.then(
      (world) => worlds.set(frame, world),
      () => openings.delete(frame),
    );
    return opening;
  }

  static known(frame: CdpFrame): IsolatedWorld | undefined {
    return worlds.get(frame);
  }

  static async #open(frame: CdpFrame): Promise<IsolatedWorld> {
    const { session } = frame.target;
    const { executionContextId } = await session.send('Page.createIsolatedWorld', {
      frameId: frame.frameId,
      worldName: 'pagewire',
    });
    const functionDeclaration = functionWithBundle('access', 'return bundle.open();');
    const { objectId } = resultOf(
      await session.send('Runtime.callFunctionOn', { executionContextId, functionDeclaration }),
    );
    return new IsolatedWorld(frame, executionContextId, objectId);
  }

  async call<Method extends keyof InjectedScript>(
    method: Method,
    ...given: Parameters<InjectedScript[Method]>
  ): Promise<Awaited<ReturnType<InjectedScript[Method]>>> {
    return (await this.#send(method, given, { returnByValue: true })).value;
  }

  withReferences(text: string): string {
    return insertReferences(text, (id) => this.#referenceTo(id));
  }

  elementOf(reference: number): number | undefined {
    return this.#elements.get(reference);
  }

  /** The browser's own account of an element. */
  async nodeOf(id: number): Promise<Protocol.DOM.Node> {
    const { objectId } = await this.#send('elementById', [id]);
    return this.session
      .send('DOM.describeNode', { objectId })
      .then(({ node }) => node)
      .finally(() => this.#release(objectId));
  }

  /** Lends `use` the element that holds a frame of this document. */
  async withOwnerOf<Result>({ frameId }: CdpFrame, use: (owner: unknown) => Promise<Result>): Promise<Result> {
    return this.withNode((await this.session.send('DOM.getFrameOwner', { frameId })).backendNodeId, use);
  }

  /** Lends `use` a node, which has to be of this document. */
  async withNode<Result>(backendNodeId: number, use: (node: unknown) => Promise<Result>): Promise<Result> {
    const node = await this.#handleOf(backendNodeId);
    return use(node).finally(() => this.#release(node.objectId));
  }

  /** Tells the document which of its elements listen for clicks, which no script can see. */
  async findListeners(): Promise<void> {
    const { session } = this;
    const objectGroup = `pagewire-listeners-${++lastGroup}`;
    try {
      const serializationOptions = { serialization: 'deep', maxDepth: 1 } as const;
      const roots = await this.#send('documentAndShadowRoots', [], { serializationOptions, objectGroup });
      const rootIds = (roots.deepSerializedValue?.value ?? []).map(
        ({ value }: Protocol.Runtime.DeepSerializedValue) => value.backendNodeId,
      );
      const nodes = (await findNodesWithClickListeners(session, rootIds))
        .filter((node) => !this.#listeners.has(node))
        .slice(0, MAX_CLICK_LISTENERS);
      for (const node of nodes) this.#listeners.add(node);
      const handles = await Promise.all(nodes.map((node) => this.#handleOf(node, objectGroup).catch(ignore())));
      if (handles.length) await this.call('markClickListeners', ...handles);
    } finally {
      void session.sendMayFail('Runtime.releaseObjectGroup', { objectGroup });
    }
  }

  #referenceTo(id: number): number {
    const reference = this.#references.get(id) ?? ++lastReference;
    this.#references.set(id, reference);
    this.#elements.set(reference, id);
    return reference;
  }

  async #handleOf(backendNodeId: number, objectGroup?: string): Promise<Handle> {
    const executionContextId = this.#contextId;
    const { object } = await this.session.send('DOM.resolveNode', { backendNodeId, executionContextId, objectGroup });
    return new Handle(object.objectId);
  }

  #release(objectId: string | undefined): void {
    if (objectId) void this.session.sendMayFail('Runtime.releaseObject', { objectId });
  }

  async #send(
    method: string,
    given: unknown[],
    manner?: Partial<Protocol.Runtime.CallFunctionOnRequest>,
  ): Promise<Protocol.Runtime.RemoteObject> {
    const command = {
      objectId: this.#objectId,
      functionDeclaration: CALL,
      arguments: [method, ...given].map((value) => (value instanceof Handle ? value : { value })),
      awaitPromise: true,
      ...manner,
    };
    return resultOf(await this.session.send('Runtime.callFunctionOn', command));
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
