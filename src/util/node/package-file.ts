import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';

/** The absolute path of a file that ships in this package, such as `dist/pagewire.page.js`. */
export function packageFilePath(path: string): string {
  return join(dirname(createRequire(import.meta.url).resolve('pagewire/package.json')), path);
}
