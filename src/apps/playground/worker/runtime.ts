// The part of the WordPress Playground packages that is used here. They are GPL, so they are neither bundled nor
// depended on: sources/playground/bundle-runtime.ts builds them on the user's machine, and the worker imports the result.
import type { JsonObject } from '../../../util/json.js';
import type { HttpRequest } from './protocol.js';

/** The runtime's result of a request or a script. */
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

/** A file, folder or link in Emscripten's file system. */
export interface EmscriptenFsNode {
  mode: number;
  atime: number;
  mtime: number;
  ctime: number;
  parent: EmscriptenFsNode;
  /** A link's target. */
  link?: string;
  /** A folder's entries, by name. */
  contents?: Record<string, EmscriptenFsNode>;
  /** Pipes and sockets have no mount point. */
  mount?: { mountpoint: string | null };
}

/** The runtime's PHP instance. */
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

/** The runtime's web server, which routes a request to a PHP file or a static one. */
export interface RequestHandler {
  request(request: HttpRequest): Promise<PhpResponse>;
  getPrimaryPhp(): Promise<Php>;
}

/** The module of one PHP version's WebAssembly build. */
export interface PhpBuild {
  getPHPLoaderModule(): Promise<{ dependencyFilename: string }>;
}

/** The exports of the runtime bundle: the default PHP, and the WordPress Playground libraries. */
export interface PlaygroundRuntime extends PhpBuild {
  internals: symbol;
  loadPHPRuntime(loader: unknown, emscriptenOptions: JsonObject): Promise<number>;
  bootWordPressAndRequestHandler(options: JsonObject): Promise<RequestHandler>;
  sendmailSpawnHandler(php: Php): unknown;
  loadBlueprints(): Promise<{
    compileBlueprintForExecution(blueprint: JsonObject): Promise<{ run(php: Php): Promise<void> }>;
  }>;
}
