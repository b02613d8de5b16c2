import type { Tool } from '../../core/tool.js';
import type { ToolSource } from '../../core/tool-source.js';
import { PLAYGROUND_TOOL_PREFIX, PLAYGROUND_TOOLS } from '../../protocol/playground/tools.js';
import { createListeners } from '../../util/listeners.js';
import { waitForValue } from '../../util/waiting.js';

/** A playground tab that is connected to the relay. */
export interface ConnectedTab extends ToolSource {
  page(): { url: string; activeAt: number };
  readonly closed: Promise<unknown>;
}

/** The playground's connected tabs, in whichever browsers. */
export class ConnectedTabs {
  readonly #tabs = new Set<ConnectedTab>();
  readonly #changes = createListeners();

  /** Adds a tab. Returns a source with its other tools, which are those of WordPress's plugins. */
  add(tab: ConnectedTab): ToolSource {
    this.#tabs.add(tab);
    tab.onChange(this.#changes.emit);
    void tab.closed.then(() => this.#tabs.delete(tab));
    this.#changes.emit();
    let [all, plugins]: (readonly Tool[])[] = [];
    return {
      tools() {
        if (all !== tab.tools()) plugins = tab.tools().filter(({ name }) => !name.startsWith(PLAYGROUND_TOOL_PREFIX));
        all = tab.tools();
        return plugins ?? [];
      },
      onChange: (listener) => tab.onChange(listener),
      call: (name, input, signal) => tab.call(name, input, signal),
      faults: () => tab.faults?.() ?? [],
    };
  }

  /** The tabs that have registered all the playground's tools, the most recently active first. */
  ready(): ConnectedTab[] {
    return [...this.#tabs]
      .filter((tab) => tab.tools().some(({ name }) => name === PLAYGROUND_TOOLS.at(-1)?.name))
      .reverse()
      .sort((a, b) => b.page().activeAt - a.page().activeAt);
  }

  /** Resolves to a tab that is not among `known`, or to nothing after `ms`. */
  waitForTab(ms: number, known: readonly ConnectedTab[] = []): Promise<ConnectedTab | undefined> {
    return waitForValue(this.#changes.add, () => this.ready().find((each) => !known.includes(each)), ms);
  }
}
