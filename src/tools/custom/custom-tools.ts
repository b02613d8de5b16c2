import { PagewireError } from '../../core/errors.js';
import type { CustomTool, CustomToolBatch, CustomToolRegistry } from '../../core/site-tools.js';
import { foresee } from './foresight.js';
import type { Runtime, SourceEvaluation } from './runtime.js';
import type { UrlMatcher } from './url-patterns.js';

/** What posted tools may hold together, in characters of source and definitions. */
export const MAX_POSTED_SIZE = 67_108_864;

interface ToolFile {
  path: string;
  namespace: string;
  source: string;
  mayMatch?: UrlMatcher;
  evaluating?: Promise<void>;
  /** Until it is evaluated, those of the file's last version. */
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

/** How long files that no page has asked for wait, so that they don't slow the start. */
const BACKGROUND_DELAY_MS = 3000;
/** While all files are evaluated, a page's own wait behind no more than these. */
const EVALUATION_BATCH_SIZE = 16;

/** The custom tools of the user's files and of posted batches. A file is evaluated when a page may need it. */
export class CustomTools implements CustomToolRegistry {
  readonly #onChange: () => void;
  readonly #files = new Map<string, ToolFile>();
  readonly #unevaluated = new Set<ToolFile>();
  #posted: PostedBatch[] = [];
  #listing?: Listing;
  #runtime?: Promise<Runtime>;
  #background?: NodeJS.Timeout;
  #isClosed = false;

  constructor(onChange: () => void) {
    this.#onChange = onChange;
  }

  /** Without a source, the file is gone. A new file's tools come with the next `prepare` that it may match. */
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
    // A page may be showing the last version.
    if (old?.evaluating) void this.#evaluateFile(file);
    else this.#evaluateLater(BACKGROUND_DELAY_MS);
  }

  tools(): readonly CustomTool[] {
    return this.#list().tools;
  }

  faults(): Listing['faults'] {
    return this.#list().faults;
  }

  /** Evaluates the files that may match these addresses, or all. Gives nothing when there is nothing to wait for. */
  prepare(urls?: readonly string[]): Promise<void> | undefined {
    if (!urls) return this.#evaluateWhere(() => true, EVALUATION_BATCH_SIZE);
    return this.#evaluateWhere((file) => {
      file.mayMatch ??= foresee(file.source);
      return urls.some(file.mayMatch);
    });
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
    this.#posted.push({ ...batch });
    this.#changed();
    return { added: batch.tools };
  }

  has(id: string): boolean {
    return this.tools().some((tool) => tool.id === id);
  }

  /** A file's tool is back when the file changes. */
  remove(id: string): void {
    this.#keepOnly((tool) => tool.id !== id);
    this.#changed();
  }

  close(): void {
    this.#isClosed = true;
    this.#unevaluated.clear();
    clearTimeout(this.#background);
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

  /** A name stays with the posted tool that has it, and among files with the first by path. */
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

  #evaluateWhere(isWanted: (file: ToolFile) => boolean, atOnce = Infinity): Promise<void> | undefined {
    const wanted = [...this.#unevaluated].filter(isWanted).slice(0, atOnce);
    if (!wanted.length) return undefined;
    const evaluations = wanted.map((file) => this.#evaluateFile(file));
    // A file may also be changed while it is evaluated.
    return Promise.all(evaluations).then(() => this.#evaluateWhere(isWanted, atOnce));
  }

  #evaluateFile(file: ToolFile): Promise<void> {
    file.evaluating ??= this.#evaluate(file.namespace, file.source).then((evaluation) => {
      if (!this.#unevaluated.delete(file)) return;
      Object.assign(file, { tools: [], fault: undefined }, evaluation);
      this.#changed();
    });
    return file.evaluating;
  }

  /** One file at a time, so that a page waits behind one at most, and the process may end between any two. */
  #evaluateLater(ms: number): void {
    this.#background ??= setTimeout(async () => {
      const [next] = this.#unevaluated;
      if (next) await this.#evaluateFile(next);
      this.#background = undefined;
      if (this.#unevaluated.size) this.#evaluateLater(0);
    }, ms).unref();
  }

  async #evaluate(namespace: string, source: string): Promise<SourceEvaluation> {
    if (this.#isClosed) return { fault: 'pagewire has been closed.' };
    this.#runtime ??= import('./runtime.js').then(({ Runtime }) => new Runtime());
    return (await this.#runtime).evaluate(namespace, source);
  }
}

function keyOf({ namespace, tool }: CustomTool): string {
  return `${namespace}/${tool.name}`;
}
