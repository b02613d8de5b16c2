// The part of the WordPress Playground packages that is used here. They are GPL, so they are neither bundled nor
// depended on: sources/playground/bundle-runtime.ts builds them on the user's machine, and the worker imports the result.
import type { JsonObject } from '../../../util/json.js';
import type { HttpRequest } from './protocol.js';

export interface PhpResponse {
  httpStatusCode: number;
  headers: Record<string, string[]>;
  bytes: Uint8Array<ArrayBuffer>;
  errors: string;
  exitCode: number;
}

/** Emscripten's file system. */
export interface EmscriptenFs {
  root: EmscriptenFsNode;
  ignorePermissions: boolean;
  lookupPath(path: string, options: { follow: boolean }): { node: EmscriptenFsNode };
  getPath(node: EmscriptenFsNode): string;
  readdir(path: string): string[];
  readFile(path: string): Uint8Array<ArrayBuffer>;
  readlink(path: string): string;
  isDir(mode: number): boolean;
  isLink(mode: number): boolean;
  mkdirTree(path: string): void;
  writeFile(path: string, bytes: Uint8Array, options: { canOwn: boolean }): void;
  symlink(target: string, path: string): void;
}

export interface EmscriptenFsNode {
  mode: number;
  atime: number;
  mtime: number;
  ctime: number;
  parent: EmscriptenFsNode;
  /** Of a link, where it leads. */
  link?: string;
  /** Of a folder, by name. */
  contents?: Record<string, EmscriptenFsNode>;
  /** Pipes and sockets have no mount point. */
  mount?: { mountpoint: string | null };
}

export interface Php {
  [internals: symbol]: { FS: EmscriptenFs; onStdout?(chunk: Uint8Array): void; onStderr?(chunk: Uint8Array): void };
  run(options: { code: string; env?: Record<string, string> }): Promise<PhpResponse>;
  readFileAsBuffer(path: string): Uint8Array<ArrayBuffer>;
  writeFile(path: string, data: string | Uint8Array): void;
  listFiles(path: string): string[];
  chdir(path: string): void;
  mkdir(path: string): void;
  unlink(path: string): void;
  rmdir(path: string, options: { recursive: boolean }): void;
  fileExists(path: string): boolean;
  isDir(path: string): boolean;
  isSymlink(path: string): boolean;
  defineConstant(name: string, value: string | boolean): void;
  setCommandSpawnHandler(command: string, handler: unknown): void;
  addEventListener(type: 'sendmail.spawned', listener: (event: { stdin: ReadableStream<Uint8Array> }) => void): void;
  hotSwapPHPRuntime(runtimeId: number): Promise<void>;
}

export interface RequestHandler {
  request(request: HttpRequest): Promise<PhpResponse>;
  getPrimaryPhp(): Promise<Php>;
}

export interface PhpBuild {
  getPHPLoaderModule(): Promise<{ dependencyFilename: string }>;
}

export interface PlaygroundRuntime extends PhpBuild {
  internals: symbol;
  loadPHPRuntime(loader: unknown, emscriptenOptions: JsonObject): Promise<number>;
  bootWordPressAndRequestHandler(options: JsonObject): Promise<RequestHandler>;
  sendmailSpawnHandler(php: Php): unknown;
  loadBlueprints(): Promise<{
    compileBlueprintForExecution(blueprint: JsonObject): Promise<{ run(php: Php): Promise<void> }>;
  }>;
}
