import { unknownTool } from '../../core/errors.js';
import { readTools } from '../../core/read-tools.js';
import type { Tool } from '../../core/tool.js';
import type { AgentTools } from '../../fronts/agent/run-call.js';
import { documentSource } from '../../page/reading/document-source.js';
import { chooseName } from '../../schema/accepted-names.js';
import { drafts } from './draft-form.js';
import { frameTools, type HomedTool } from './frame-tools.js';

/** The tools of the page, its frames and its draft forms, as they are at each reading. Nothing watches in between. */
export function pageTools(): Pick<AgentTools, 'call'> & { tools(): Promise<Tool[]> } {
  let found = new Map<string, HomedTool>();

  async function tools(): Promise<Tool[]> {
    const source = documentSource();
    const [inFrames] = await Promise.all([frameTools(), source.refresh().finally(source.close)]);
    const own = source.tools().map(
      (tool): HomedTool => ({
        entry: { ...tool },
        home: window,
        call: (input, signal) => source.call(tool.name, input, signal),
      }),
    );
    const forms = [...drafts.values()].flatMap((draft) => draft() ?? []);

    const next = new Map<string, HomedTool>();
    const homes = new Map<unknown, Window[]>();
    for (const tool of [...forms, ...own, ...inFrames]) {
      const { name } = tool.entry;
      const seenIn = homes.get(name) ?? [];
      if (typeof name !== 'string' || seenIn.includes(tool.home)) continue;
      homes.set(name, [...seenIn, tool.home]);
      // Two documents may use one name for different tools.
      next.set(next.has(name) ? chooseName(name, (candidate) => !next.has(candidate)) : name, tool);
    }
    found = next;
    return readTools([...next].map(([name, { entry }]) => Object.create(entry, { name: { value: name } }))).tools;
  }

  return {
    tools,
    async call(name, input, signal) {
      const tool = found.get(name);
      if (!tool || tool.home.closed) throw unknownTool(name);
      return tool.call(input, signal);
    },
  };
}
