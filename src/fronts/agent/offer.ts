import { readTools } from '../../core/read-tools.js';
import type { Tool } from '../../core/tool.js';
import { chooseName, isAcceptedName } from '../../schema/accepted-names.js';
import { type PortableSchema, portableSchema } from '../../schema/portable.js';
import type { ModelTool, Provider } from './provider.js';

export interface OfferedTool extends ModelTool {
  tool: Tool;
  restore: PortableSchema['restore'];
}

/** Shows a page's tools to a model. A name that the model has seen never passes to another tool. */
export class Offers {
  readonly #names = new Map<string, string>();
  readonly #taken = new Set<string>();

  /** Keeps a name from earlier in the conversation with its tool. */
  remember(tool: string, name: string): void {
    if (this.#taken.has(name) || this.#names.has(tool)) return;
    this.#names.set(tool, name);
    this.#taken.add(name);
  }

  /** The tools for one request, by the model's names for them. */
  make(listed: readonly Tool[], provider: Pick<Provider, 'toolPrefix' | 'serverTools'>): Map<string, OfferedTool> {
    const { toolPrefix = '', serverTools = [] } = provider;
    const { tools } = readTools(listed);
    const isFree = (name: string): boolean => !this.#taken.has(name) && !serverTools.includes(name);
    // Names that need no change are given out first, so that they stay as they are.
    const wishes = tools.map(({ name }) => name).sort((a, b) => Number(isAcceptedName(b)) - Number(isAcceptedName(a)));
    for (const name of wishes) {
      const known = this.#names.get(name);
      if (known && !serverTools.includes(known)) continue;
      this.#names.delete(name);
      const wish = toolPrefix + name;
      this.remember(name, chooseName(serverTools.includes(wish) ? `page_${wish}` : wish, isFree));
    }
    return new Map(
      tools.map((tool) => {
        const name = this.#names.get(tool.name) as string;
        const { schema, restore } = portableSchema(tool.inputSchema);
        const description = tool.description.trim()
          ? tool.description
          : tool.title || `The page's tool "${tool.name}".`;
        return [name, { name, description, inputSchema: schema, tool, restore }];
      }),
    );
  }
}
