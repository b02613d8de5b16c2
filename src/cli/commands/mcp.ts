import { EXIT, exitWithReader } from '../exit.js';
import { type Flags, startHost } from '../start.js';
import { warn } from '../terminal.js';

/** Resolves when the client has gone. */
export function mcp(pages: string[], flags: Flags): Promise<number> {
  exitWithReader(EXIT.ok);
  return new Promise((resolve, reject) => {
    startHost(flags, { pages, stdio: () => resolve(EXIT.ok) }).ready.then(({ playgroundUrl }) => {
      if (playgroundUrl) warn(`The playground is at ${playgroundUrl}`);
    }, reject);
  });
}
