import { messageOf } from '../../../core/errors.js';
import { folderOf } from '../../../protocol/playground/addons.js';
import { DOCUMENT_ROOT, scopeOf } from '../../../protocol/playground/paths.js';
import { DEFAULT_PHP } from '../../../protocol/playground/versions.js';
import { ignore } from '../../../util/ignore.js';
import { answerOfServer } from '../server.js';
import { keptEmails } from '../worker/kept-emails.js';
import type { BootOptions, Changes, Effects, Job, JobInput, JobName } from '../worker/protocol.js';
import { zipAddon } from './addon-archive.js';
import { zipSite } from './archive.js';
import { causeOf, isWork } from './causes.js';
import type { Contents } from './contents.js';
import { Engine } from './engine.js';
import { SiteLog } from './log.js';
import { Mounts } from './mounts.js';
import { activate, deactivate } from './plugins.js';
import { type Preparation, prepareSite } from './prepare.js';
import type { Site } from './site.js';
import { deleteSite, madeAt } from './store.js';
import { WebServer } from './web-server.js';

export interface HostOptions {
  runtimeUrl: string;
  /** What a new site needs before anyone uses it. */
  preparation?: Preparation;
  onProgress(caption: string): void;
  /** With no problem, the last one of that topic is over. */
  onProblem(topic: string, problem?: string): void;
  /** Its name or its storage changed, or it has got its first work. */
  onChange(): Promise<void>;
  onDelete(): Promise<void>;
}

export interface Host {
  contents: Contents;
  engine: Engine;
  mounts: Mounts;
  site: Site;
}

export const STORAGE = 'storage';
const SIGNS_OF_INSTALLATION = ['wp-config.php', 'wp-content/database/.ht.sqlite'];

/** Runs a site in this tab. PHP starts with the first job. */
export function hostSite(contents: Contents, options: HostOptions): Host {
  const { record, files } = contents;
  const { runtimeUrl, preparation, onProgress, onProblem, onChange } = options;
  const siteUrl = location.origin + scopeOf(record.id);
  const log = new SiteLog();
  let install = Boolean(preparation) && !SIGNS_OF_INSTALLATION.every((path) => files.has(`${DOCUMENT_ROOT}/${path}`));
  let isPrepared = !preparation;
  let emails: ArrayBuffer[] = [];

  async function bootOptions(): Promise<BootOptions> {
    const { php = DEFAULT_PHP } = record;
    if (php !== DEFAULT_PHP) onProgress(`Fetching PHP ${php}`);
    const { url: phpUrl } = php === DEFAULT_PHP ? {} : await answerOfServer<{ url?: string }>('/php', { php });
    return { siteUrl, runtimeUrl, phpUrl, files, madeAt: madeAt(record), readOnly: mounts.readOnlyFiles(), install };
  }

  // A site that storage refuses goes on working, and the person is told.
  const store = (): Promise<void> =>
    contents.store().then(
      () => onProblem(STORAGE),
      (cause) => onProblem(STORAGE, messageOf(cause)),
    );

  function noteWork(): void {
    if (contents.hasWork) return;
    contents.hasWork = true;
    void onChange();
  }

  function keep(job: Job, effects: Effects): Promise<void> | undefined {
    const { changes, errors, emails: sent } = effects;
    install = false;
    if (sent.length) emails = keptEmails([...emails, ...sent]);
    const isMounting = job.name === 'apply';
    // What WordPress's installer logs is none of the user's doing.
    if (job.name !== 'boot') log.add([...errors, ...(isMounting ? [] : mounts.noteChanges(changes))], causeOf(job));
    if (isPrepared && isWork(job, changes)) noteWork();
    return contents.apply(effects) ? store() : undefined;
  }

  const engine = new Engine({
    bootOptions,
    refusalOf: ({ changes }) => contents.refusalOf(changes),
    keep,
    onBreak: (job, message) => log.add([{ level: 'Fatal error', message }], causeOf(job)),
    onProgress,
  });
  const mounts: Mounts = new Mounts(contents, engine, onProblem);
  const server = new WebServer({
    siteId: record.id,
    runtimeUrl,
    engine,
    files,
    mounts,
    cookies: () => record.cookies,
    async setCookies(cookies) {
      record.cookies = cookies;
      if (contents.isSaved) await engine.inTurn(store);
    },
  });

  const prepared = Promise.resolve(
    preparation && prepareSite(preparation, { siteUrl, engine, mounts, onProgress, onProblem }),
  ).then(() => {
    isPrepared = true;
  });
  const oncePrepared =
    <Input, Output>(work: (input: Input, signal?: AbortSignal) => Output | Promise<Output>) =>
    async (input?: Input, signal?: AbortSignal): Promise<Output> => {
      await prepared;
      return work(input as Input, signal);
    };
  const upToDate: typeof oncePrepared = (work) =>
    oncePrepared(async (input, signal) => {
      await mounts.catchUp();
      return work(input, signal);
    });
  const job = <Name extends JobName>(name: Name, check?: (input: JobInput<Name>) => void) =>
    upToDate((input: JobInput<Name>, signal) => {
      check?.(input);
      return engine.do(name, input, signal);
    });

  const site: Site = {
    started: () => prepared,
    run: job('run'),
    readFile: job('readFile'),
    listFiles: job('listFiles'),
    fileExists: job('fileExists'),
    writeFile: job('writeFile', ({ path }) => mounts.assertWritable(path)),
    mkdir: job('mkdir', (path) => mounts.assertWritable(path)),
    deleteFile: job('deleteFile', (path) => mounts.assertDeletable(path)),
    deleteDirectory: job('deleteDirectory', ({ path }) => mounts.assertDeletable(path)),
    request: oncePrepared((request, signal) => server.request(request, signal)),
    emails: async () => emails,
    mounts: upToDate(() =>
      mounts.followed().map(({ record: { folder }, root, leftOut }) => ({ folder, path: root, leftOut })),
    ),
    log: async ({ after = 0, since = 0 }) =>
      log.entries().filter(({ number, time }) => number > after && time >= since),
    deactivatePlugins: upToDate((plugin, signal) => deactivate(engine, plugin, signal)),
    install: upToDate(async ({ addon, entries }) => {
      const root = folderOf(addon);
      mounts.assertWritable(root);
      // Its namesake may be a plugin of one file.
      const changes: Changes = new Map([[root, null], [`${root}.php`, null], ...entries]);
      mounts.noteChanges(changes);
      noteWork();
      await engine.do('apply', { changes, readOnly: [] });
      const problem = await activate(engine, addon);
      // The version before it may have been active, and this one would then take the site down.
      if (problem && addon.kind === 'plugin') await deactivate(engine, addon.slug);
      return problem;
    }),
    // A mounted folder that can't be read must not keep the rest of the site from being saved.
    export: oncePrepared(async (addon) => {
      await mounts.catchUp()?.catch(ignore());
      return addon ? zipAddon(addon, files) : zipSite(record, files, siteUrl);
    }),
    async rename(name) {
      record.name = name;
      if (contents.isSaved) await engine.inTurn(() => contents.store());
      await onChange();
    },
    save: oncePrepared(() =>
      engine.inTurn(async () => {
        const alreadySaved = contents.isSaved;
        await contents.save();
        onProblem(STORAGE);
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
  return { contents, engine, mounts, site };
}
