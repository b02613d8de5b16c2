import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { MAX_SETTLING_MS } from '../../core/activity.js';
import { describeBrowserPrompt } from '../../core/browser-prompt-notes.js';
import { externalSchemeOf } from '../../core/browser-prompts.js';
import { ignore } from '../../util/ignore.js';
import { packageFilePath } from '../../util/node/package-file.js';
import { wrapWithPristineGlobals } from '../../util/node/pristine-globals.js';
import { sleep } from '../../util/waiting.js';
import type { CdpSession } from './connection.js';
import type { CdpFrame } from './frame.js';
import type { FrameManager } from './frame-manager.js';
import { callInMainWorld } from './main-world.js';

export interface BrowserPromptsOptions {
  frames: FrameManager;
  /** No person can answer a dialog in this browser. */
  unattended: boolean;
  /** The extension runs no script ahead of a document's own, and none in a frame of a site that is not allowed. */
  isLeased: boolean;
  isHeadless(): boolean;
  report(note: string): void;
}

const MAX_BROWSER_PROMPT_NOTES = 10;
const KEY = randomUUID();
/** The page shares a world with its watcher and can tamper with it, so the size is checked with nothing but operators. */
const TAKE = `async function () {
  const text = await this.take();
  return typeof text === 'string' && text.length < 1000 ? text : '';
}`;
/** The pause after a reply that has nothing new, since a page can ask for the same thing without end. */
const PAUSE_MS = 100;

let bundle: string | undefined;

/**
 * While an agent acts in a tab, and for a moment after, keeps its pages from opening the print dialog, and reports
 * what else they have the browser show. At other times a page has its own functions, and what it shows is the person's.
 */
export class BrowserPrompts {
  readonly #options: BrowserPromptsOptions;
  /** The tab's sessions, each with the id of the script that starts a watcher in its new documents. */
  readonly #sessions = new Map<CdpSession, Promise<string | undefined> | undefined>();
  /** The object id of each document's watcher. */
  readonly #watchers = new Map<CdpFrame, Promise<string | undefined>>();
  /** What has been reported since the latest call began. */
  readonly #notes = new Set<string>();
  #holds = 0;
  #inputHolds = 0;
  #isWatching = false;
  #timer: NodeJS.Timeout | undefined;

  constructor(options: BrowserPromptsOptions) {
    this.#options = options;
  }

  /** Adds one of the tab's sessions, after its `FrameManager` has. */
  addSession(session: CdpSession, framesKnown: Promise<unknown>): void {
    const update = (): void => this.#updateWatchers();
    this.#sessions.set(session, this.#isWatching ? this.#addScript(session) : undefined);
    session.onEnd(() => this.#sessions.delete(session));
    void framesKnown.then(update);
    session.on('Page.frameNavigated', update);
    session.on('Page.documentOpened', ({ frame: { id } }) => {
      // The window stays, but has lost the listeners of its watcher.
      for (const frame of this.#watchers.keys()) if (frame.frameId === id) this.#stopWatcher(frame);
      update();
    });
    session.on('Page.frameRequestedNavigation', ({ url }) => this.#noteNavigation(url));
    session.on('Page.windowOpen', ({ url }) => this.#noteNavigation(url));
  }

  /** Watches until a moment after the returned function is called, since a page often prints from a timer. */
  hold(): () => void {
    this.#holds++;
    this.#notes.clear();
    if (!this.#isWatching) {
      this.#isWatching = true;
      for (const session of this.#sessions.keys()) this.#sessions.set(session, this.#addScript(session));
    }
    this.#updateWatchers();
    return () => {
      if (--this.#holds) return;
      this.#timer ??= setTimeout(() => this.#holds || this.stop(), MAX_SETTLING_MS).unref();
      this.#timer.refresh();
    };
  }

  /** Has clicks and keys count as the agent's until the returned function is called. Any others are the person's. */
  holdInput(): () => void {
    const tellWatchers = (): void => {
      if (this.#options.unattended) return;
      const call = `this.setAgentsInput(${this.#inputHolds > 0})`;
      for (const [frame, watcher] of this.#watchers) void watcher.then((id) => id && callWatcher(frame, id, call));
    };
    if (!this.#inputHolds++) tellWatchers();
    return () => void (--this.#inputHolds || tellWatchers());
  }

  /** Resolves once a document that comes next would be watched from its start. */
  ready(): Promise<unknown> {
    return Promise.all(this.#sessions.values());
  }

  /** Gives the pages their own functions back. */
  stop(): void {
    this.#isWatching = false;
    for (const [session, script] of this.#sessions) {
      this.#sessions.set(session, undefined);
      void script?.then<unknown>(
        (id) => id && session.sendMayFail('Page.removeScriptToEvaluateOnNewDocument', { identifier: id }),
      );
    }
    for (const frame of this.#watchers.keys()) this.#stopWatcher(frame);
  }

  /** The source of a function that starts a document's `watcher`, and then runs these statements. */
  #source(then: string): string {
    bundle ??= readFileSync(packageFilePath('dist/browser-prompts.js'), 'utf8');
    const body = `${bundle}\nconst watcher = bundle.watch('${KEY}', ${this.#options.unattended}); ${then}`;
    return `function () { return ${wrapWithPristineGlobals(body)}; }`;
  }

  async #addScript(session: CdpSession): Promise<string | undefined> {
    if (this.#options.isLeased) return undefined;
    const source = `(${this.#source('')})()`;
    return (await session.sendMayFail('Page.addScriptToEvaluateOnNewDocument', { source }))?.identifier;
  }

  #updateWatchers(): void {
    const { frames, isLeased } = this.#options;
    if (!this.#isWatching) return;
    // A watcher stops as its document is left.
    for (const frame of this.#watchers.keys()) if (frames.get(frame.frameId) !== frame) this.#watchers.delete(frame);
    for (const frame of frames.all()) {
      if (this.#watchers.has(frame) || frame.content === 'error' || frame.content === 'pdf-viewer') continue;
      const isRoot = frame.frameId === frame.target.frameId;
      // A frame of its parent's origin shares the parent's watcher.
      if (isRoot || (!isLeased && frame.facts.origin !== frames.get(frame.parentId ?? '')?.facts.origin))
        this.#startWatcher(frame, isRoot);
    }
  }

  #startWatcher(frame: CdpFrame, isRoot: boolean): void {
    const isAgentsInput = this.#options.unattended || this.#inputHolds > 0;
    const source = this.#source(`watcher?.setAgentsInput(${isAgentsInput}); return watcher;`);
    const watcher = callInMainWorld(frame.target.session, frame.frameId, isRoot, source)
      .then(({ result, exceptionDetails }) => (exceptionDetails ? undefined : result.objectId))
      .catch(ignore());
    this.#watchers.set(frame, watcher);
    void watcher.then((id) => (id ? this.#poll(frame, id, () => this.#watchers.get(frame) === watcher) : undefined));
  }

  #stopWatcher(frame: CdpFrame): void {
    void this.#watchers.get(frame)?.then((objectId) => {
      if (!objectId) return;
      callWatcher(frame, objectId, 'this.stop()');
      void frame.target.session.sendMayFail('Runtime.releaseObject', { objectId });
    });
    this.#watchers.delete(frame);
  }

  async #poll(frame: CdpFrame, objectId: string, isCurrent: () => boolean): Promise<void> {
    const command = { objectId, functionDeclaration: TAKE, awaitPromise: true };
    while (isCurrent()) {
      const reply = await frame.target.session.sendMayFail('Runtime.callFunctionOn', command);
      // A watcher that has stopped by itself is replaced at the next call.
      if (typeof reply?.result.value !== 'string') return isCurrent() ? this.#stopWatcher(frame) : undefined;
      const known = this.#notes.size;
      for (const prompt of reply.result.value.split(',')) this.#report(prompt);
      if (this.#notes.size === known) await sleep(PAUSE_MS);
    }
  }

  #noteNavigation(url: string): void {
    const scheme = this.#isWatching && externalSchemeOf(url);
    if (scheme) this.#report(scheme);
  }

  #report(prompt: string): void {
    const note = describeBrowserPrompt(prompt, this.#options.isHeadless());
    if (!note || this.#notes.has(note) || this.#notes.size >= MAX_BROWSER_PROMPT_NOTES) return;
    this.#notes.add(note);
    this.#options.report(note);
  }
}

function callWatcher({ target: { session } }: CdpFrame, objectId: string, call: string): void {
  void session.sendMayFail('Runtime.callFunctionOn', { objectId, functionDeclaration: `function () { ${call}; }` });
}
