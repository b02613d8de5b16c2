import { EXIT } from '../exit.js';
import type { Flags } from '../start.js';
import { startHost } from '../start.js';
import { warn } from '../terminal.js';

/** Resolves when the client has gone. */
export function mcp(pages: string[], flags: Flags): Promise<number> {
  return new Promise((resolve, reject) => {
    startHost(flags, { pages, stdio: () => resolve(EXIT.ok) }).ready.then(({ playgroundUrl }) => {
      if (playgroundUrl) warn(`The playground is at ${playgroundUrl}`);
    }, reject);
  });
}
