import type { Frame } from '../../core/frame.js';
import type { Page } from '../../core/page.js';
import { allowsSite } from '../../core/url-policy.js';
import { jsonByteSize } from '../../util/text.js';
import { toolListHints } from '../hints.js';
import type { HubView } from '../hub-view.js';
import type { RegisteredTool } from '../page-registry.js';
import { MAX_REPORTS } from '../page-registry.js';
import { describeLoadBlocker } from '../settling.js';

/** The size of all change notes in one answer, in bytes. */
export const MAX_CHANGE_NOTES_SIZE = 8000;

/** A tab as it was when the client last got an answer. */
interface KnownPage {
  url: string;
  /** The address of each document, with the top one first. */
  frames: Map<Frame, string>;
  tools: readonly RegisteredTool[];
}

/** The tab and the frame that an answer is about. Change notes about that tab come first, and omit its number. */
export interface AnswerSubject {
  page: Page;
  frame?: Frame;
  /** An address that the answer names already. */
  navigatedTo?: string;
  /** The highest page number before the call ran, by which the tabs that it opened are known. */
  lastPageId?: number;
}

const REPORTS_DROPPED = `Only the latest ${MAX_REPORTS} dialogs and downloads are kept, so earlier ones are not told.`;
const MAX_NAMES = 50;

/**
 * Writes the notes that tell one client what has changed in the tabs since its last answer. It compares states, so a
 * change that was undone is not reported. Tabs that the client has not used are reported only if they have tools.
 */
export class ChangeTracker {
  readonly #displayUrl: (url: string) => string;
  readonly #onForget: (page: Page) => void;
  readonly #hub: HubView;
  readonly #known = new Map<Page, KnownPage>();
  /** The numbers of the tabs that the client has opened or called a tool in, and of their pop-ups. */
  readonly #used = new Set<number>();
  /** The hints about each tab's missing tools that the client got with the tab's last document. */
  readonly #toldHints = new WeakMap<Page, { url: string; hints: string[] }>();
  /** The address of each tab that the answer under way names by itself. */
  readonly #namedUrls = new WeakMap<Page, string>();
  #version: number;

  /** `displayUrl` gives an address as the client may see it. `onForget` gets each tab that the client knows to be gone. */
  constructor(hub: HubView, displayUrl: (url: string) => string, onForget: (page: Page) => void) {
    this.#hub = hub;
    this.#displayUrl = displayUrl;
    this.#onForget = onForget;
    this.#version = hub.registry.version;
    for (const page of hub.pages()) this.#remember(page);
  }

  /** Records that an answer tells the client the whole state of this tab, or that it is closed. */
  markKnown(page: Page): void {
    this.#used.add(page.id);
    if (this.#hub.registry.has(page)) this.#remember(page);
    else this.#forget(page);
  }

  /** Records that an answer says why this tab has no tools, which need not be said again after a navigation. */
  markHintsKnown(page: Page): void {
    this.#takeNewHints(page);
  }

  /** Records that an answer names the tab's address, so that no note repeats it. */
  markAddressKnown(page: Page): void {
    this.#namedUrls.set(page, page.url);
  }

  /** The change notes for the next answer, with those about `subject` first. Each is given once. */
  takeNotes(subject?: AnswerSubject): string[] {
    const { registry, policy } = this.#hub;
    if (subject) this.#used.add(subject.page.id);
    const namedUrl = subject && this.#namedUrls.get(subject.page);
    if (subject) this.#namedUrls.delete(subject.page);
    if (registry.version === this.#version && !subject?.navigatedTo) return [];
    const reports = registry.reportsAfter(this.#version);
    const dropped = registry.hasDroppedReportsAfter(this.#version) ? [REPORTS_DROPPED] : [];
    this.#version = registry.version;

    const open = new Set(this.#hub.pages());
    const about = (page: Page, texts: string[]): string[] =>
      !texts.length || page === subject?.page ? texts : [`Page ${page.id}: ${texts.join(' ')}`];
    const changes = [...new Set([...(subject ? [subject.page] : []), ...this.#known.keys(), ...open])].flatMap((page) =>
      about(page, open.has(page) ? this.#describeChanges(page, subject, namedUrl) : this.#describeLoss(page)),
    );
    const events = reports.filter(({ page }) => open.has(page) || allowsSite(policy, page.url));
    return limitChangeNotes([...changes, ...dropped, ...events.flatMap(({ page, text }) => about(page, [text]))]);
  }

  #remember(page: Page): KnownPage {
    const frames = new Map(this.#hub.registry.frames(page).map((frame) => [frame, frame.url]));
    const known = { url: page.url, frames, tools: this.#hub.tools(page) };
    this.#known.set(page, known);
    return known;
  }

  #forget(page: Page): void {
    this.#known.delete(page);
    this.#onForget(page);
  }

  #describeLoss(page: Page): string[] {
    const last = this.#known.get(page);
    const wasUsed = this.#used.has(page.id);
    if (!last) return [];
    this.#forget(page);
    this.#used.delete(page.id);
    if ((!wasUsed && !last.tools.length) || this.#hub.pages().some(({ formerId }) => formerId === page.id)) return [];
    const tools = last.tools.length ? `, and with it ${formatToolNames(last.tools)}` : '';
    return [`The tab is gone${this.#hub.registry.has(page) ? ' to a site that is not allowed' : ''}${tools}.`];
  }

  #describeChanges(page: Page, subject: AnswerSubject | undefined, namedUrl: string | undefined): string[] {
    const last = this.#known.get(page);
    const now = this.#remember(page);
    const { frame, navigatedTo }: Partial<AnswerSubject> = page === subject?.page ? subject : {};
    if (!last && (page.formerId || this.#used.has(page.openerId ?? 0))) this.#used.add(page.id);
    if (!this.#used.has(page.id) && !now.tools.length && !last?.tools.length) return [];
    if (!last) {
      const [opener, url] = [page.openerId ? `, opened by page ${page.openerId},` : '', this.#displayUrl(page.url)];
      const sequel = `This is the tab that was page ${page.formerId}${page.url === subject?.navigatedTo ? '.' : `, now at ${url}`}`;
      const arrival = page.formerId ? sequel : `A new tab${opener} shows ${url}`;
      return page === subject?.page
        ? []
        : [arrival, this.#describeAllTools(page, Boolean(page.formerId))].filter(Boolean);
    }

    const [[lastTop], [top]] = [[...last.frames.keys()], [...now.frames.keys()]];
    const isNewDocument = Boolean(top && !top.id && lastTop && top !== lastTop);
    const change =
      isNewDocument || navigatedTo
        ? this.#describeAllTools(page, last.tools.length > 0)
        : describeToolChanges(last.tools, now.tools);
    if (page.reportsOwnNavigations && !change && !isNewDocument && page !== subject?.page) return [];
    const texts: string[] = [];
    const isAddressKnown = page.url === navigatedTo || (page === subject?.page && page.url === namedUrl);
    if ((isNewDocument || page.url !== last.url) && !isAddressKnown)
      texts.push(`The page went to ${this.#displayUrl(page.url)}`);
    else if (frame?.id && last.frames.has(frame) && last.frames.get(frame) !== frame.url)
      texts.push(`The tool's frame went to ${this.#displayUrl(frame.url)}`);
    return change ? [...texts, change] : texts;
  }

  /** Empty for a tab that had no tools and has none, unless there is something new to say about why. */
  #describeAllTools(page: Page, hadTools: boolean): string {
    const names = formatToolNames(this.#hub.tools(page));
    if (names || hadTools) this.#toldHints.delete(page);
    if (names) return `Tools there now: ${names}.`;
    const hints = this.#takeNewHints(page);
    return hadTools || hints.length ? ['Tools there now: none.', ...hints].join(' ') : '';
  }

  /** After a reload a document's own faults are told again, since silence would suggest that they are mended. */
  #takeNewHints(page: Page): string[] {
    const told = this.#toldHints.get(page);
    const hints = toolListHints(this.#hub, page, []);
    const faults = told?.url === page.url ? this.#hub.registry.faults(page).map(({ text }) => text) : [];
    const repeated = [...faults, ...describeLoadBlocker(page.activity?.(0))];
    this.#toldHints.set(page, { url: page.url, hints });
    return hints.filter((hint) => repeated.includes(hint) || !told?.hints.includes(hint));
  }
}

function describeToolChanges(before: readonly RegisteredTool[], after: readonly RegisteredTool[]): string {
  if (before === after) return '';
  const byName = (tools: readonly RegisteredTool[]): Map<string, RegisteredTool> =>
    new Map(tools.map((registered) => [registered.listedName, registered]));
  const [old, current] = [byName(before), byName(after)];
  const takesOtherInput = ({ listedName, tool: { inputSchema } }: RegisteredTool): boolean => {
    const last = old.get(listedName)?.tool.inputSchema ?? inputSchema;
    return last !== inputSchema && JSON.stringify(last) !== JSON.stringify(inputSchema);
  };
  return Object.entries({
    'New tools on this page': after.filter(({ listedName }) => !old.has(listedName)),
    'No longer on this page': before.filter(({ listedName }) => !current.has(listedName)),
    'With a new input schema': after.filter(takesOtherInput),
  })
    .flatMap(([heading, tools]) => (tools.length ? `${heading}: ${formatToolNames(tools)}.` : []))
    .join(' ');
}

/** The listed names of tools as one phrase, such as "a, b and 3 more". */
export function formatToolNames(tools: readonly RegisteredTool[], most: number = MAX_NAMES): string {
  const names = tools.slice(0, most).map(({ listedName }) => listedName);
  return names.join(', ') + (tools.length > most ? ` and ${tools.length - most} more` : '');
}

/** Keeps the notes that fit in `MAX_CHANGE_NOTES_SIZE`, and adds one that counts the rest. */
export function limitChangeNotes(texts: string[]): string[] {
  let room = MAX_CHANGE_NOTES_SIZE;
  const kept = texts.filter((text) => {
    const size = jsonByteSize(text);
    if (size > room) return false;
    room -= size;
    return true;
  });
  const rest = texts.length - kept.length;
  return rest ? [...kept, `${rest} more changes are left out. List the pages and their tools.`] : kept;
}
