import type { DocumentSurvey } from '../../../../core/inspection.js';
import { ignore } from '../../../../util/ignore.js';
import { readUnmatchedElements } from './accessibility-tree.js';
import { ClickListenerFinder } from './click-listeners.js';
import { ClosedRootFinder } from './closed-roots.js';
import type { InspectedWorld } from './inspected-world.js';
import { PageObjectsHandle } from './page-objects.js';

/** Shows one document's injected script what only a debugger can see. Inspections run one after another. */
export class DocumentInspector {
  readonly #world: InspectedWorld;
  readonly #closedRoots: ClosedRootFinder;
  readonly #clickListeners: ClickListenerFinder;
  readonly #pageObjects: PageObjectsHandle;
  /** The document's `backendNodeId`, once it has been asked for. */
  #documentId = 0;
  #latest: Promise<unknown> = Promise.resolve();

  constructor(world: InspectedWorld) {
    this.#world = world;
    this.#closedRoots = new ClosedRootFinder(world);
    this.#clickListeners = new ClickListenerFinder(world);
    this.#pageObjects = new PageObjectsHandle(world);
  }

  /** Finds closed shadow roots, `ElementInternals` and the objects behind code editors. */
  revealContent(): Promise<unknown> {
    return this.#enqueue(() => this.#reveal());
  }

  /** Finds the same as `revealContent`, and click listeners. */
  inspect(): Promise<void> {
    return this.#enqueue(async () => {
      const survey = await this.#reveal();
      await this.#clickListeners.update(this.#documentId, survey);
    });
  }

  /** Resolves after the inspections that are under way, and after what directly awaits them. */
  whenIdle(): Promise<unknown> {
    return this.#latest;
  }

  #enqueue<Result>(work: () => Promise<Result>): Promise<Result> {
    const result = this.#latest.then(work);
    this.#latest = result.catch(ignore());
    return result;
  }

  async #reveal(): Promise<DocumentSurvey> {
    const world = this.#world;
    this.#documentId ||= (await world.getNodes('documentAndShadowRoots', 0))[0]?.backendNodeId ?? 0;
    const survey = await this.#closedRoots.update(this.#documentId);
    if (survey.hasNewEditors) await this.#pageObjects.addNewEditors();
    if (survey.newCustomTags.length && (await this.#pageObjects.matchInternals(survey.newCustomTags)))
      await readUnmatchedElements(world);
    return survey;
  }
}
