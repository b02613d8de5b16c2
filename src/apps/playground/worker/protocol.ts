import type { FileAttributes, FileEntry, SiteFiles } from '../../../protocol/playground/site-files.js';
import type { JsonObject } from '../../../util/json.js';
import type { PhpError } from './php-errors.js';

/** `null` stands for a path that is gone. */
export type FileChanges = Map<string, FileEntry | null>;

export interface HttpRequest {
  url: string;
  method: string;
  headers: Record<string, string>;
  body?: Uint8Array;
  /** It is from the agent, and not from a page of the site. */
  isAgents?: boolean;
}

export interface HttpResponse {
  status: number;
  headers: Record<string, string[]>;
  body: Uint8Array<ArrayBuffer>;
  errors?: PhpError[];
}

export interface PhpScript {
  code: string;
  env?: Record<string, string>;
  /** For the log, where it is one of the playground's own. */
  purpose?: string;
  /** It may take as long as a site's start. */
  isLong?: boolean;
}

export interface PhpResult {
  text: string;
  /** The log, as PHP wrote it and as it was read. */
  errors: string;
  logged: PhpError[];
  exitCode: number;
}

export interface BootOptions {
  /** Without a trailing slash. */
  siteUrl: string;
  runtimeUrl: string;
  /** The folder of another PHP than the runtime's own. */
  phpUrl?: string;
  files: SiteFiles;
  /** The time of the files that have none of their own. */
  defaultFileTime: number;
  /** The files that PHP may not write. */
  readOnly: string[];
  /** Whether WordPress has yet to be configured and installed. */
  install: boolean;
}

/** Everything that a site's worker can be asked. It is asked one thing at a time. */
export interface WorkerJobs {
  boot(options: BootOptions): void;
  run(script: PhpScript): PhpResult;
  request(request: HttpRequest): HttpResponse;
  blueprint(blueprint: JsonObject): void;
  /** Puts entries in place of whatever is there. */
  apply(job: { changes: FileChanges; readOnly: string[] }): void;
  readFile(path: string): Uint8Array<ArrayBuffer>;
  writeFile(file: { path: string; bytes: Uint8Array }): void;
  listFiles(path: string): string[];
  mkdir(path: string): void;
  deleteFile(path: string): void;
  deleteDirectory(folder: { path: string; recursive: boolean }): void;
  fileExists(path: string): boolean;
}

export type JobName = keyof WorkerJobs;
export type JobInput<Name extends JobName> = Parameters<WorkerJobs[Name]>[0];
export type Job = { [Name in JobName]: { name: Name; input: JobInput<Name> } }[JobName];
export type JobOutput<Name extends JobName> = ReturnType<WorkerJobs[Name]>;

/** What a finished job left behind. */
export interface JobEffects {
  changes: FileChanges;
  /** Of the paths where nothing else has changed. */
  attributes: Map<string, FileAttributes>;
  /** As they were handed to sendmail. */
  emails: ArrayBuffer[];
  errors: PhpError[];
}

export type WorkerMessage =
  | { type: 'progress'; caption: string }
  | { type: 'done'; value?: unknown; error?: string; effects: JobEffects }
  /** The worker is of no more use, and has to be ended. */
  | { type: 'broken'; reason: string };
