import type { WorkerJobs } from './protocol.js';
import type { Php } from './runtime.js';

type FileJobs = Omit<WorkerJobs, 'boot' | 'run' | 'request' | 'blueprint' | 'apply'>;

/** The worker's file operations. They use the file system directly and no PHP code, so a path can't inject any. */
export function createFileJobs(php: Php): FileJobs {
  function expect(kind: 'file' | 'directory', path: string): void {
    if (!php.fileExists(path)) throw new Error(`There is no such ${kind}: ${path}`);
    if (php.isDir(path) !== (kind === 'directory'))
      throw new Error(`${path} is a ${kind === 'file' ? 'directory' : 'file'}, not a ${kind}.`);
  }

  return {
    readFile(path) {
      expect('file', path);
      return php.readFileAsBuffer(path);
    },
    writeFile({ path, bytes }) {
      if (php.fileExists(path)) expect('file', path);
      const parent = path.slice(0, path.lastIndexOf('/')) || '/';
      if (!php.isDir(parent))
        throw new Error(`There is no such directory: ${parent}. Create it first, with playground_mkdir.`);
      php.writeFile(path, bytes);
    },
    listFiles(path) {
      expect('directory', path);
      return php.listFiles(path).sort();
    },
    mkdir(path) {
      for (let above = path; above; above = above.slice(0, above.lastIndexOf('/')))
        if (php.fileExists(above)) expect('directory', above);
      php.mkdir(path);
    },
    deleteFile(path) {
      if (!php.isSymlink(path)) expect('file', path);
      php.unlink(path);
    },
    deleteDirectory({ path, recursive }) {
      expect('directory', path);
      if (!recursive && php.listFiles(path).length)
        throw new Error(`${path} is not empty. To delete it with everything in it, set "recursive" to true.`);
      php.rmdir(path, { recursive });
    },
    fileExists: (path) => php.fileExists(path),
  };
}
