import { PagewireError } from '../../core/errors.js';
import type { CustomTool, CustomToolBatch, CustomToolRegistry } from '../../core/site-tools.js';
import type { UrlPatternCache } from './pattern-cache.js';
import type { CustomToolRuntime, SourceEvaluation } from './runtime.js';
import { compileUrlPatterns, type UrlMatcher } from './url-patterns.js';

/** The total size of the custom tools that were posted over REST, in characters of source and definitions. */
export const MAX_POSTED_SIZE = 67_108_864;

interface ToolFile {
  path: string;
  namespace: string;
  source: string;
  /** Which pages the file has to be evaluated for. */
  mayMatch?: UrlMatcher;
  evaluating?: Promise<void>;
  /** Until this version of the file has been evaluated, these are the tools of the previous version. */
  tools: readonly CustomTool[];
  fault?: string;
}

interface PostedBatch {
  tools: readonly CustomTool[];
  size: number;
}

interface Listing {
  tools: readonly CustomTool[];
  faults: readonly { file: string; text: string }[];
}

/** The delay before files that no page needs are evaluated, so that they don't slow the start. */
const BACKGROUND_DELAY_MS = 3000;
/** `list` queues this many files at a time, so that the files which a page needs never wait behind more. */
const EVALUATION_BATCH_SIZE = 16;
const ANY_SITE = compileUrlPatterns(['*://*/*']);

/** The custom tools of the user's files and of posted batches. A file is evaluated when a page may need it. */
export class CustomTools implements CustomToolRegistry {
  readonly #onChange: () => void;
  readonly #cache: UrlPatternCache | undefined;
  readonly #files = new Map<string, ToolFile>();
  readonly #unevaluated = new Set<ToolFile>();
  #posted: PostedBatch[] = [];
  #listing?: Listing;
  #runtime?: Promise<CustomToolRuntime>;
  #background?: NodeJS.Timeout;
  #isClosed = false;

  constructor(onChange: () => void, cache?: UrlPatternCache) {
    this.#cache = cache;
    this.#onChange = onChange;
  }

  /**
   * Adds or updates a file, or removes it if `source` is undefined. A new file's tools appear with the next `prepare`
   * that it may match.
   */
  setFile(path: string, namespace: string, source: string | undefined): void {
    const old = this.#files.get(path);
    if (this.#isClosed || (old?.source === source && (!old || old.namespace === namespace))) return;
    if (old) this.#unevaluated.delete(old);
    if (source === undefined) {
      this.#files.delete(path);
      this.#changed();
      return;
    }
    const file: ToolFile = { path, namespace, source, tools: old?.tools ?? [], fault: old?.fault };
    this.#files.set(path, file);
    this.#unevaluated.add(file);
    // A page may be listing the previous version's tools, so an edit is evaluated at once.
    if (old?.evaluating) void this.#evaluateFile(file);
    else this.#evaluateLater(BACKGROUND_DELAY_MS);
  }

  tools(): readonly CustomTool[] {
    return this.#list().tools;
  }

  faults(): Listing['faults'] {
    return this.#list().faults;
  }

  /** Evaluates the files that may match these URLs, or all files. Returns undefined if there is nothing to wait for. */
  prepare(urls?: readonly string[]): Promise<void> | undefined {
    const evaluating = urls
      ? this.#evaluateWhere((file) => this.#mayMatch(file, urls))
      : this.#evaluateWhere(() => true, EVALUATION_BATCH_SIZE);
    return evaluating?.then(() => this.#cache?.save());
  }

  async list(): Promise<readonly CustomTool[]> {
    await this.prepare();
    return this.tools();
  }

  async add({ namespace, source, replaces }: CustomToolBatch): ReturnType<CustomToolRegistry['add']> {
    const batch = await this.#evaluate(namespace, source);
    if ('fault' in batch) throw new PagewireError('invalid_input', batch.fault);
    await this.#evaluateWhere((file) => file.namespace === namespace);

    const stays = (tool: CustomTool): boolean => !replaces || tool.namespace !== namespace;
    const keys = new Set(this.tools().filter(stays).map(keyOf));
    const taken = batch.tools.find((tool) => keys.has(keyOf(tool)) || !keys.add(keyOf(tool)));
    if (taken) return { taken: taken.tool.name };
    const kept = this.#posted.filter(({ tools }) => tools.some(stays));
    if (kept.reduce((sum, { size }) => sum + size, batch.size) > MAX_POSTED_SIZE) {
      const cause = `The posted tools would be over the limit of ${MAX_POSTED_SIZE} characters`;
      throw new PagewireError('over_limit', `${cause}. Delete some first.`);
    }
    this.#keepOnly(stays);
    this.#posted.push({ tools: batch.tools, size: batch.size });
    this.#changed();
    return { added: batch.tools };
  }

  has(id: string): boolean {
    return this.tools().some((tool) => tool.id === id);
  }

  /** Removes a tool from memory. One that came from a file returns when the file changes. */
  remove(id: string): void {
    this.#keepOnly((tool) => tool.id !== id);
    this.#changed();
  }

  close(): void {
    this.#isClosed = true;
    this.#unevaluated.clear();
    clearTimeout(this.#background);
    this.#cache?.save();
    void this.#runtime?.then((runtime) => runtime.close());
  }

  #keepOnly(stays: (tool: CustomTool) => boolean): void {
    for (const holder of [...this.#posted, ...this.#files.values()]) holder.tools = holder.tools.filter(stays);
    this.#posted = this.#posted.filter(({ tools }) => tools.length);
  }

  #changed(): void {
    this.#listing = undefined;
    if (!this.#isClosed) this.#onChange();
  }

  /** Resolves name conflicts: a posted tool wins, and among files the first by path does. */
  #list(): Listing {
    if (this.#listing) return this.#listing;
    const tools = this.#posted.flatMap((batch) => batch.tools);
    const owners = new Map(tools.map((tool) => [keyOf(tool), 'a tool that was posted']));
    const faults: { file: string; text: string }[] = [];
    for (const { path, fault, tools: own } of [...this.#files.values()].sort((a, b) => (a.path < b.path ? -1 : 1))) {
      if (fault) faults.push({ file: path, text: fault });
      for (const tool of own) {
        const owner = owners.get(keyOf(tool));
        if (owner) faults.push({ file: path, text: `The name ${keyOf(tool)} is taken by ${owner}. Rename one.` });
        else {
          owners.set(keyOf(tool), path);
          tools.push(tool);
        }
      }
    }
    this.#listing = { tools, faults };
    return this.#listing;
  }

  /** A file that the cache does not know may be for any site. */
  #mayMatch(file: ToolFile, urls: readonly string[]): boolean {
    if (!file.mayMatch) {
      const patterns = this.#cache?.get(file.source);
      file.mayMatch = patterns ? compileUrlPatterns(patterns) : ANY_SITE;
    }
    return urls.some(file.mayMatch);
  }

  #evaluateWhere(isWanted: (file: ToolFile) => boolean, atOnce = Infinity): Promise<void> | undefined {
    const wanted = [...this.#unevaluated].filter(isWanted).slice(0, atOnce);
    if (!wanted.length) return undefined;
    const evaluations = wanted.map((file) => this.#evaluateFile(file));
    // A file may have been edited during its evaluation.
    return Promise.all(evaluations).then(() => this.#evaluateWhere(isWanted, atOnce));
  }

  #evaluateFile(file: ToolFile): Promise<void> {
    file.evaluating ??= this.#evaluate(file.namespace, file.source).then((evaluation) => {
      if (!this.#unevaluated.delete(file)) return;
      file.tools = 'tools' in evaluation ? evaluation.tools : [];
      file.fault = 'fault' in evaluation ? evaluation.fault : undefined;
      // A broken file is not cached: its fault has to be known by the time that one of its tools is asked for.
      if ('tools' in evaluation && evaluation.isRepeatable)
        this.#cache?.set(file.source, [...new Set(file.tools.flatMap(({ patterns }) => patterns))]);
      this.#changed();
    });
    return file.evaluating;
  }

  /**
   * Evaluates the remaining files in the background, one at a time, so that a page waits behind one at most and the
   * process may exit between any two.
   */
  #evaluateLater(ms: number): void {
    this.#background ??= setTimeout(async () => {
      const [next] = this.#unevaluated;
      if (next) await this.#evaluateFile(next);
      this.#background = undefined;
      if (this.#unevaluated.size) this.#evaluateLater(0);
      else this.#cache?.save();
    }, ms).unref();
  }

  async #evaluate(namespace: string, source: string): Promise<SourceEvaluation> {
    if (this.#isClosed) return { fault: 'pagewire has been closed.' };
    this.#runtime ??= import('./runtime.js').then(({ CustomToolRuntime }) => new CustomToolRuntime());
    return (await this.#runtime).evaluate(namespace, source);
  }
}

function keyOf({ namespace, tool }: CustomTool): string {
  return `${namespace}/${tool.name}`;
}
