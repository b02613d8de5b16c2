import type { ToolSource } from '../../core/tool.js';
import type { Frame, Merge } from '../../hub/directory.js';
import { diagnose } from '../../page/reading/diagnosis.js';
import { pageSource } from '../../page/reading/page-source.js';

/** Nothing announces a new title, address or frame to a script. */
const LOOK_MS = 500;

/** Puts this page and its frames into `merge`, until the returned function is called. */
export function attachThisPage(merge: Merge): () => void {
  const source = pageSource(diagnose);
  const page = merge.addPage({ kind: 'browser', windowId: 1, url: location.href, title: document.title });
  const frames = new Map<HTMLIFrameElement, { facts: string; detach(): void }>();
  let lastFrameId = 0;

  const homeOf = (name: string): HTMLIFrameElement | undefined =>
    [...frames.keys()].find(({ contentWindow }) => isWithin(source.windowOf(name), contentWindow));
  const share = (iframe?: HTMLIFrameElement): ToolSource => ({
    ...source,
    tools: () => source.tools().filter(({ name }) => homeOf(name) === iframe),
    problems: () => (iframe ? [] : source.problems()),
  });

  function look(): void {
    if (page.url !== location.href || page.title !== document.title)
      merge.updatePage(page, { url: location.href, title: document.title });
    for (const [iframe, { facts, detach }] of frames) {
      if (iframe.isConnected && facts === JSON.stringify(frameOf(iframe))) continue;
      frames.delete(iframe);
      detach();
    }
    for (const iframe of document.querySelectorAll('iframe')) {
      if (frames.has(iframe)) continue;
      const frame = frameOf(iframe);
      frames.set(iframe, {
        facts: JSON.stringify(frame),
        detach: merge.attach(page, { ...frame, id: ++lastFrameId }, share(iframe)),
      });
    }
  }

  merge.attach(page, { origin: location.origin, url: location.href }, share());
  look();
  const timer = setInterval(look, LOOK_MS);
  return () => {
    clearInterval(timer);
    merge.removePage(page);
    source.close();
  };
}

/** A parent can read only its own side: the address that it asked for, and the `allow` attribute. */
function frameOf({ contentDocument, src, allow }: HTMLIFrameElement): Frame {
  if (contentDocument) return { origin: location.origin, url: contentDocument.URL };
  const origin = URL.canParse(src) ? new URL(src).origin : 'null';
  return { origin, url: src, blocked: !/(^|;)\s*tools(?![^\s;])(?!\s+'none')/i.test(allow) };
}

function isWithin(inner: Window | undefined, outer: Window | null): boolean {
  return Boolean(inner && (inner === outer || (inner.parent !== inner && isWithin(inner.parent, outer))));
}
