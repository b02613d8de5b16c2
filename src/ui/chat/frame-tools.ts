import { isInsecureOrigin } from '../../core/hints.js';
import { MAX_FRAMES_PER_PAGE, MAX_LISTING_MS } from '../../core/limits.js';
import type { Route } from '../../core/tool.js';
import {
  attempt,
  chooseHandler,
  FOLLOWED,
  findRegistries,
  isStandardEntry,
  type Loose,
  listEntries,
} from '../../page/dialects.js';
import { type FoundTool, foundTool, run } from '../../page/found-tool.js';
import { windowsFrom } from '../../page/windows.js';

export type HomedTool = Pick<FoundTool, 'entry' | 'home' | 'call'>;

/**
 * The tools of this page's frames: of any registry in a frame of the same origin, and those that a frame of
 * another origin exposes to this one, if its element has `allow="tools"`. A tool may be there more than once.
 */
export async function frameTools(): Promise<HomedTool[]> {
  const frames = [...document.querySelectorAll('iframe')].filter((frame) => !(FOLLOWED in frame));
  const near = frames
    .flatMap(({ contentWindow }) => (contentWindow ? windowsFrom(contentWindow) : []))
    // Chromium crashes when a frame's registry is read both before and after the frame has loaded.
    .filter((home) => attempt(() => home.location.href !== 'about:blank'))
    .slice(0, MAX_FRAMES_PER_PAGE);
  const fromOrigins = frames
    .filter(({ allow, src }) => /\btools\b/.test(allow) && /^https?:/.test(src))
    .map(({ src }) => attempt(() => new URL(src).origin) ?? origin)
    .filter((each) => each !== origin && !isInsecureOrigin(each));

  const { modelContext } = document as Loose;
  const lists = near.flatMap((home) =>
    [...findRegistries(home, null)].map(([registry, via]) => toolsOf(registry, via, home, listEntries(registry))),
  );
  if (modelContext?.getTools)
    lists.push(
      toolsOf(
        modelContext,
        'registry',
        window,
        listEntries({ getTools: () => modelContext.getTools({ fromOrigins }) }),
      ),
    );
  return (await Promise.all(lists)).flat().filter(({ home }) => home !== window);
}

/** A registry that fails, or does not answer, costs only its own tools. */
async function toolsOf(registry: Loose, via: Route, home: Window, listing: Promise<Loose[]>): Promise<HomedTool[]> {
  const tooLate = new Promise<Loose[]>((resolve) => setTimeout(resolve, MAX_LISTING_MS, []));
  const entries = await Promise.race([listing, tooLate]).catch(() => []);
  const read = (entry: Loose): HomedTool | undefined => {
    if (isStandardEntry(entry)) return foundTool(registry, via, entry, true);
    const handler = chooseHandler(registry, entry);
    return handler && { entry, home, call: (input, signal) => run(handler, input, signal) };
  };
  return entries.flatMap((entry) => attempt(() => read(entry)) ?? []);
}
