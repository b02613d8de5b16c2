import { EXIT_CODES, exitWithReason } from '../exit.js';
import { type Flags, startHost } from '../start.js';
import { warn } from '../terminal.js';

/** Runs `pagewire mcp`, which serves MCP on stdio. Resolves when the client has gone. */
export function mcp(pages: string[], flags: Flags): Promise<number> {
  return new Promise((resolve, reject) => {
    const stdio = (cause: string): void => resolve(exitWithReason(cause, EXIT_CODES.ok));
    startHost(flags, { pages, stdio }).ready.then(({ playgroundUrl }) => {
      if (playgroundUrl) warn(`The playground is at ${playgroundUrl}`);
    }, reject);
  });
}
