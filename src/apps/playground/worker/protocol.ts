import type { FileAttributes, FileEntry, SiteFiles } from '../../../protocol/playground/site-files.js';
import type { JsonObject } from '../../../util/json.js';
import type { PhpError } from './php-errors.js';

/** Changed entries by absolute path. `null` stands for a deletion. */
export type FileChanges = Map<string, FileEntry | null>;

/** A request to a site's PHP, in a form that can be posted to a worker or another tab. */
export interface HttpRequest {
  url: string;
  method: string;
  headers: Record<string, string>;
  body?: Uint8Array;
  /** It is from the agent, and not from a page of the site. */
  isAgents?: boolean;
}

/** A site's response, with the errors that PHP logged while it made it. */
export interface HttpResponse {
  status: number;
  headers: Record<string, string[]>;
  body: Uint8Array<ArrayBuffer>;
  errors?: PhpError[];
}

/** PHP code to run in a site. */
export interface PhpScript {
  code: string;
  env?: Record<string, string>;
  /** What the log calls it, where it is one of the playground's own scripts. */
  purpose?: string;
  /** It may take as long as a site's start. */
  isLong?: boolean;
}

/** What a PHP script printed and logged. */
export interface PhpResult {
  text: string;
  /** The log as PHP wrote it. `logged` has the same entries, parsed. */
  errors: string;
  logged: PhpError[];
  exitCode: number;
}

/** What a worker needs in order to start a site's PHP. */
export interface BootOptions {
  /** Without a trailing slash. */
  siteUrl: string;
  runtimeUrl: string;
  /** The URL of the folder with PHP, for a version other than the runtime's own. */
  phpUrl?: string;
  files: SiteFiles;
  /** The time of the files that have none of their own. */
  defaultFileTime: number;
  /** The files that PHP may not write. */
  readOnly: string[];
  /** Whether WordPress has yet to be configured and installed. */
  install: boolean;
}

/** The operations of PHP's worker. It runs one at a time. */
export interface WorkerJobs {
  boot(options: BootOptions): void;
  run(script: PhpScript): PhpResult;
  request(request: HttpRequest): HttpResponse;
  blueprint(blueprint: JsonObject): void;
  /** Writes and deletes entries, whatever is at their paths, and then makes the `readOnly` files read-only. */
  apply(job: { changes: FileChanges; readOnly: string[] }): void;
  readFile(path: string): Uint8Array<ArrayBuffer>;
  writeFile(file: { path: string; bytes: Uint8Array }): void;
  listFiles(path: string): string[];
  mkdir(path: string): void;
  deleteFile(path: string): void;
  deleteDirectory(folder: { path: string; recursive: boolean }): void;
  fileExists(path: string): boolean;
}

/** The name of an operation of PHP's worker. */
export type JobName = keyof WorkerJobs;
/** The argument of a worker job. */
export type JobInput<Name extends JobName> = Parameters<WorkerJobs[Name]>[0];
/** The message that asks PHP's worker for one operation. */
export type Job = { [Name in JobName]: { name: Name; input: JobInput<Name> } }[JobName];
/** The result of a worker job. */
export type JobOutput<Name extends JobName> = ReturnType<WorkerJobs[Name]>;

/** The side effects of a finished job: file changes, sent emails and logged errors. */
export interface JobEffects {
  changes: FileChanges;
  /** The new times and modes of paths whose content has not changed. */
  attributes: Map<string, FileAttributes>;
  /** Raw messages, as they were handed to sendmail. */
  emails: ArrayBuffer[];
  errors: PhpError[];
}

/** A message from PHP's worker to the shell. */
export type WorkerMessage =
  | { type: 'progress'; caption: string }
  | { type: 'done'; value?: unknown; error?: string; effects: JobEffects }
  /** The worker is of no more use, and has to be ended. */
  | { type: 'broken'; reason: string };
