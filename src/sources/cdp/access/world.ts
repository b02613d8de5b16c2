import { readFileSync } from 'node:fs';
import type { Protocol } from 'devtools-protocol';
import { MAX_CLICK_LISTENERS } from '../../../core/limits.js';
import { packageFile } from '../../../node/package-file.js';
import { ELEMENT_MARK, type Inside } from '../../../wire/access.js';
import { CdpError, type Session } from '../cdp.js';
import type { FrameState } from '../frame.js';

const CALL = 'function (method, ...given) { return this[method](...given); }';
const CLICK_EVENTS = /^(click|(mouse|pointer)(down|up))$/;
/** What listens for more kinds of events is a framework's root, which listens for all that is in it. */
const MOST_KINDS_OF_EVENTS = 25;

const bundles = new Map<string, string>();
const openings = new WeakMap<FrameState, Promise<World>>();
const worlds = new WeakMap<FrameState, World>();
/** One count for all documents and tabs, so that a reference never means something else in another. */
let lastReference = 0;

/** The source of a function that has one of the page bundles as `bundle`. */
export function withBundle(name: string, body: string): string {
  if (!bundles.has(name)) bundles.set(name, readFileSync(packageFile(`dist/${name}.js`), 'utf8'));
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
export class World {
  readonly frame: FrameState;
  readonly session: Session;
  readonly #contextId: number;
  readonly #objectId: string | undefined;
  readonly #references = new Map<number, number>();
  readonly #elements = new Map<number, number>();
  readonly #listeners = new Set<number>();

  private constructor(frame: FrameState, contextId: number, objectId: string | undefined) {
    this.frame = frame;
    this.session = frame.target.session;
    this.#contextId = contextId;
    this.#objectId = objectId;
  }

  static of(frame: FrameState): Promise<World> {
    const opening = openings.get(frame) ?? World.#open(frame);
    openings.set(frame, opening);
    opening.then(
      (world) => worlds.set(frame, world),
      () => openings.delete(frame),
    );
    return opening;
  }

  static known(frame: FrameState): World | undefined {
    return worlds.get(frame);
  }

  static async #open(frame: FrameState): Promise<World> {
    const { session } = frame.target;
    const { executionContextId } = await session.send('Page.createIsolatedWorld', {
      frameId: frame.frameId,
      worldName: 'pagewire',
    });
    const functionDeclaration = withBundle('access', 'return bundle.open();');
    const { objectId } = resultOf(
      await session.send('Runtime.callFunctionOn', { executionContextId, functionDeclaration }),
    );
    return new World(frame, executionContextId, objectId);
  }

  async call<Method extends keyof Inside>(
    method: Method,
    ...given: Parameters<Inside[Method]>
  ): Promise<Awaited<ReturnType<Inside[Method]>>> {
    return (await this.#send(method, given, true)).value;
  }

  /** Gives the elements in this document's text their references. Text that only looks like one is escaped. */
  withReferences(text: string): string {
    return text
      .replace(/\[(?=e\d)/g, '\\[')
      .replace(new RegExp(`${ELEMENT_MARK}(\\d+)`, 'g'), (_, id) => `e${this.#referenceTo(Number(id))}`);
  }

  elementOf(reference: number): number | undefined {
    return this.#elements.get(reference);
  }

  /** The browser's own account of an element. */
  async nodeOf(id: number): Promise<Protocol.DOM.Node> {
    const { objectId } = await this.#send('element', [id], false);
    return this.session
      .send('DOM.describeNode', { objectId })
      .then(({ node }) => node)
      .finally(() => this.#release(objectId));
  }

  /** Lends `use` the element that holds a frame of this document. */
  async withOwnerOf<Result>({ frameId }: FrameState, use: (owner: unknown) => Promise<Result>): Promise<Result> {
    const owner = await this.#handleOf((await this.session.send('DOM.getFrameOwner', { frameId })).backendNodeId);
    return use(owner).finally(() => this.#release(owner.objectId));
  }

  /** No script can see another's listeners, so the browser is asked. */
  async findListeners(): Promise<void> {
    const { session } = this;
    const { result } = await session.send('Runtime.callFunctionOn', {
      objectId: this.#objectId,
      functionDeclaration: 'function () { return document; }',
    });
    const { listeners } = await session
      .send('DOMDebugger.getEventListeners', { objectId: result.objectId ?? '', depth: -1, pierce: true })
      .finally(() => this.#release(result.objectId));
    const kinds = new Map<number, Set<string>>();
    for (const { backendNodeId: node, type } of listeners)
      if (node && !this.#listeners.has(node)) kinds.set(node, (kinds.get(node) ?? new Set<string>()).add(type));
    const nodes = [...kinds]
      .filter(([, types]) => types.size <= MOST_KINDS_OF_EVENTS && [...types].some((type) => CLICK_EVENTS.test(type)))
      .slice(0, MAX_CLICK_LISTENERS)
      .map(([node]) => node);
    if (!nodes.length) return;
    for (const node of nodes) this.#listeners.add(node);
    const objectGroup = 'pagewire-listeners';
    const handles = await Promise.all(nodes.map((node) => this.#handleOf(node, objectGroup).catch(() => undefined)));
    await this.call('noteHandlers', ...handles).finally(() =>
      session.tell('Runtime.releaseObjectGroup', { objectGroup }),
    );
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
    if (objectId) void this.session.tell('Runtime.releaseObject', { objectId });
  }

  async #send(method: string, given: unknown[], returnByValue: boolean): Promise<Protocol.Runtime.RemoteObject> {
    const command = {
      objectId: this.#objectId,
      functionDeclaration: CALL,
      arguments: [method, ...given].map((value) => (value instanceof Handle ? value : { value })),
      awaitPromise: true,
      returnByValue,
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
