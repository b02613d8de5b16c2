// Finds a document's closed shadow roots. Attaching one causes no event and no mutation record, so every inspection has
// to look. Three checks rise in cost, and each runs only if the one before leaves a doubt: a count of the elements, the
// document's HTML, and a description of each possible host.
import { type DocumentSurvey, MAX_CLOSED_ROOTS } from '../../../../core/inspection.js';
import type { InspectedWorld } from './inspected-world.js';

/** How many closed shadow roots may be nested in each other. */
export const MAX_CLOSED_ROOT_DEPTH = 32;
/** Up to this many characters, a document's HTML costs no more than the count, and is exact. */
const SMALL_HTML_LENGTH = 65_536;
const CLOSED_ROOT = /<template shadowrootmode="closed"/g;

/** The closed shadow roots in a document's HTML: how many, and the names of their hosts. */
interface RootsInHtml {
  count: number;
  tags?: string[];
}

/** Hands one document's closed shadow roots to its script. */
export class ClosedRootFinder {
  readonly #world: InspectedWorld;
  #isLarge = false;
  /** What the count and the survey said when the HTML was last checked. */
  #checkedState: string | undefined;
  /** Matches in the HTML that a full search has not explained, such as text in a script. */
  #falseMatches = 0;

  constructor(world: InspectedWorld) {
    this.#world = world;
  }

  /** Returns the survey of the document with its closed roots. */
  async update(documentId: number): Promise<DocumentSurvey> {
    const world = this.#world;
    const isLarge = this.#isLarge;
    let [survey, count, html] = await Promise.all([
      world.call('survey', isLarge),
      isLarge ? this.#countElements() : undefined,
      isLarge ? undefined : this.#readHtml(documentId),
    ]);
    const stateOf = ({ elementCount, bareHostCount }: DocumentSurvey): string | undefined =>
      count === undefined ? undefined : `${count - elementCount} ${bareHostCount}`;
    const isChecked = (): boolean => count !== undefined && stateOf(survey) === this.#checkedState;
    // New open roots may explain the count.
    if (isLarge && !isChecked()) survey = await world.call('survey');
    if (isChecked()) return survey;
    survey = await this.#findRoots(survey, html ?? (await this.#readHtml(documentId)));
    this.#checkedState = stateOf(survey);
    return survey;
  }

  /**
   * The browser's search counts the elements in closed roots too, and so differs from the script's count by another
   * amount once there is a new one. Texts with a "<" and other frames add to it, which only causes a needless check.
   * The extension refuses the search, since it reaches into the frames of other sites.
   */
  async #countElements(): Promise<number | undefined> {
    const { session } = this.#world;
    void session.sendMayFail('DOM.enable');
    const search = await session.sendMayFail('DOM.performSearch', { query: '<' });
    if (search) void session.sendMayFail('DOM.discardSearchResults', { searchId: search.searchId });
    return search?.resultCount;
  }

  async #readHtml(backendNodeId: number): Promise<RootsInHtml> {
    const reply = await this.#world.session.sendMayFail('DOM.getOuterHTML', { backendNodeId, includeShadowDOM: true });
    if (!reply) return { count: Infinity };
    const html = reply.outerHTML;
    this.#isLarge = html.length > SMALL_HTML_LENGTH;
    // A shadow root directly follows its host's start tag, in whose attributes "<" is escaped.
    const tags = [...html.matchAll(CLOSED_ROOT)].map(
      ({ index }) => /^[^\s>]*/.exec(html.slice(html.lastIndexOf('<', index - 1) + 1, index))?.[0] ?? '',
    );
    return { count: tags.length, tags: [...new Set(tags)] };
  }

  async #findRoots(first: DocumentSurvey, { count, tags }: RootsInHtml): Promise<DocumentSurvey> {
    const world = this.#world;
    let survey = first;
    const missing = (): number => count - survey.closedRootCount;
    if (missing() <= 0) this.#falseMatches = 0;
    if (missing() <= 0 || (tags && missing() === this.#falseMatches)) return survey;
    // A new root is most often on a new element, so the elements that were described before come last.
    for (const startsOver of tags ? [false, true] : [true]) {
      for (let depth = 0; depth < MAX_CLOSED_ROOT_DEPTH && missing() > 0; depth++) {
        // One root more than the limit tells the script that it has not been given all.
        const room = MAX_CLOSED_ROOTS + 1 - survey.closedRootCount;
        const hosts = room > 0 ? await world.getNodes('takePossibleHosts', tags, startsOver && !depth) : [];
        const roots = hosts.flatMap(({ shadowRoot }) => shadowRoot?.value?.backendNodeId ?? []);
        if (!roots.length) break;
        await world.giveNodes('addClosedRoots', roots.slice(0, room));
        survey = await world.call('survey');
      }
    }
    this.#falseMatches = Math.max(missing(), 0);
    return survey;
  }
}
