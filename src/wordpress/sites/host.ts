import { messageOf } from '../../core/errors.js';
import { MAX_KEPT_EMAILS } from '../../core/limits.js';
import { DOCUMENT_ROOT, scopeOf } from '../paths.js';
import type { JobInput, JobName, JobOutput } from '../worker/protocol.js';
import { zipSite } from './archive.js';
import type { Contents } from './contents.js';
import { Engine } from './engine.js';
import type { Site } from './site.js';
import { deleteSite } from './store.js';
import { WebServer } from './web-server.js';

export interface HostOptions {
  runtimeUrl: string;
  /** What a new site needs before anyone uses it. Resolves to a problem that leaves the site usable. */
  prepare?(engine: Engine): Promise<string | undefined>;
  onProgress(caption: string): void;
  onProblem(problem: string): void;
  /** Its name or its storage changed. */
  onChange(): Promise<void>;
  onDelete(): Promise<void>;
}

export interface Host {
  contents: Contents;
  engine: Engine;
  site: Site;
}

const SIGNS_OF_INSTALLATION = ['wp-config.php', 'wp-content/database/.ht.sqlite'];

/** Runs a site in this tab. PHP starts with the first job. */
export function hostSite(contents: Contents, options: HostOptions): Host {
  const { record, files } = contents;
  const { runtimeUrl, prepare, onProgress, onChange } = options;
  const siteUrl = location.origin + scopeOf(record.id);
  let install = Boolean(prepare) && !SIGNS_OF_INSTALLATION.every((path) => files.has(`${DOCUMENT_ROOT}/${path}`));
  let emails: ArrayBuffer[] = [];

  // A site that storage refuses goes on working, and the person is told.
  const store = (): Promise<void> => contents.store().catch((cause) => options.onProblem(messageOf(cause)));
  const engine = new Engine({
    bootOptions: () => ({ siteUrl, runtimeUrl, files, install }),
    keep(effects) {
      install = false;
      if (effects.emails.length) emails = [...emails, ...effects.emails].slice(-MAX_KEPT_EMAILS);
      return contents.apply(effects.changes) ? store() : undefined;
    },
    onProgress,
  });
  const server = new WebServer({
    siteId: record.id,
    runtimeUrl,
    engine,
    files,
    cookies: () => record.cookies,
    async setCookies(cookies) {
      record.cookies = cookies;
      if (contents.isSaved) await engine.inTurn(store);
    },
  });

  const prepared = prepare?.(engine) ?? Promise.resolve(undefined);
  const oncePrepared =
    <Input, Output>(work: (input: Input, signal?: AbortSignal) => Output | Promise<Output>) =>
    async (input?: Input, signal?: AbortSignal): Promise<Output> => {
      await prepared;
      return work(input as Input, signal);
    };
  const job = <Name extends JobName>(name: Name) =>
    oncePrepared<JobInput<Name>, JobOutput<Name>>((input, signal) => engine.do(name, input, signal));

  const site: Site = {
    started: () => prepared,
    run: job('run'),
    readFile: job('readFile'),
    writeFile: job('writeFile'),
    listFiles: job('listFiles'),
    mkdir: job('mkdir'),
    deleteFile: job('deleteFile'),
    deleteDirectory: job('deleteDirectory'),
    fileExists: job('fileExists'),
    request: oncePrepared((request, signal) => server.request(request, signal)),
    restNonce: oncePrepared((_, signal) => server.restNonce(signal)),
    emails: async () => emails,
    export: oncePrepared(() => zipSite(record, files, siteUrl)),
    async rename(name) {
      record.name = name;
      if (contents.isSaved) await engine.inTurn(() => contents.store());
      await onChange();
    },
    save: oncePrepared(() =>
      engine.inTurn(async () => {
        const alreadySaved = contents.isSaved;
        await contents.save();
        await onChange();
        return { name: record.name, alreadySaved };
      }),
    ),
    async delete() {
      engine.close(new Error(`The site "${record.name}" was deleted.`));
      await deleteSite(record.id);
      await options.onDelete();
    },
  };
  return { contents, engine, site };
}
