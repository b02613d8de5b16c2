import { plain } from './steps.js';

/** Reads many pieces of HTML from one page, which costs far less than a page for each. */
export async function readEach(agent, pieces, head = '') {
  await agent.visit(head + pieces.map((html) => `<div style="display:flow-root">${html}</div>`).join('<h1>Next</h1>'));
  return (
    plain(await agent.read())
      // These notes are about the whole page, and stand before its first piece.
      .replace(/^\((The page scrolls sideways|Text in the color of its background).*/gm, '')
      .split('# Next')
      .map((part) => part.trim())
  );
}
