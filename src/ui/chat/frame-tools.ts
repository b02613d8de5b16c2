import { MAX_LISTING_MS } from '../../core/limits.js';
import { isInsecureOrigin } from '../../hub/hints.js';
import { attempt, findRegistries, type Loose, listEntries } from '../../page/reading/dialects.js';
import { type FoundTool, foundTool } from '../../page/reading/found-tool.js';
import { frameListings } from '../../page/reading/page-source.js';

export type HomedTool = Pick<FoundTool, 'entry' | 'home' | 'call'>;

/**
 * The tools of this page's frames, also those whose names are taken: of any registry in a frame of the same origin,
 * and those that a frame of another origin exposes to this one, if its element has `allow="tools"`.
 */
export async function frameTools(): Promise<HomedTool[]> {
  const fromOrigins = [...document.querySelectorAll('iframe')]
    .filter(({ allow, src }) => /\btools\b/.test(allow) && /^https?:/.test(src))
    .map(({ src }) => attempt(() => new URL(src).origin) ?? origin)
    .filter((each) => each !== origin && !isInsecureOrigin(each));
  const standard = [...findRegistries().keys()].filter((registry) => registry.getTools);
  const lists = [
    ...standard.map((registry) =>
      toolsOf(registry, listEntries({ getTools: () => registry.getTools({ fromOrigins }) })),
    ),
    ...frameListings().map((listing) => toolsOf({}, listing)),
  ];
  return (await Promise.all(lists)).flat().filter(({ home }) => home !== window);
}

/** A registry that fails, or does not answer, costs only its own tools. */
async function toolsOf(registry: Loose, listing: Promise<Loose[]>): Promise<HomedTool[]> {
  const tooLate = new Promise<Loose[]>((resolve) => setTimeout(resolve, MAX_LISTING_MS, []));
  const entries = await Promise.race([listing, tooLate]).catch(() => []);
  return entries.flatMap((entry) => attempt(() => foundTool(registry, 'registry', entry, true)) ?? []);
}
