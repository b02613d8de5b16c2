import { addonFolderOf } from '../../../protocol/playground/addons.js';
import { DOCUMENT_ROOT, siteScopeOf } from '../../../protocol/playground/paths.js';
import { zipSite } from '../../../protocol/playground/site-archive.js';
import { defaultFileTime } from '../../../protocol/playground/site-files.js';
import { DEFAULT_PHP } from '../../../protocol/playground/versions.js';
import { errorMessage } from '../../../util/error-message.js';
import { ignore } from '../../../util/ignore.js';
import { postForJson } from '../server.js';
import { trimEmailHistory } from '../worker/email-history.js';
import type { BootOptions, FileChanges, Job, JobEffects, JobInput, JobName } from '../worker/protocol.js';
import { zipAddon } from './addon-archive.js';
import { describeJob, isUserChange } from './classify-job.js';
import type { SiteContents } from './contents.js';
import { PhpLog } from './log.js';
import { SiteMounts } from './mounts.js';
import { PhpWorker } from './php-worker.js';
import { activateAddon, deactivatePlugins } from './plugins.js';
import { prepareSite, type SiteSetup } from './prepare.js';
import type { RunningSite } from './site.js';
import { deleteSite } from './store.js';
import { SiteWebServer } from './web-server.js';

export interface HostSiteOptions {
  runtimeUrl: string;
  /** The set-up to run first. Present only for a new site. */
  preparation?: SiteSetup;
  onProgress(caption: string): void;
  /** Reports a problem. Without `problem`, it withdraws the last one of that topic. */
  onProblem(topic: string, problem?: string): void;
  /** The site was renamed or saved, or has got its first unsaved change. */
  onChange(): Promise<void>;
  onDelete(): Promise<void>;
}

/** The parts of a site that runs in this tab. */
export interface HostedSite {
  contents: SiteContents;
  worker: PhpWorker;
  mounts: SiteMounts;
  site: RunningSite;
}

/** The topic under which a site reports that the browser did not store it. */
export const STORAGE_TOPIC = 'storage';
const INSTALLED_FILES = ['wp-config.php', 'wp-content/database/.ht.sqlite'];

/** Runs a site in this tab. PHP starts with the first job. */
export function hostSite(contents: SiteContents, options: HostSiteOptions): HostedSite {
  const { record, files } = contents;
  const { runtimeUrl, preparation, onProgress, onProblem, onChange } = options;
  const siteUrl = location.origin + siteScopeOf(record.id);
  const log = new PhpLog();
  let install = Boolean(preparation) && !INSTALLED_FILES.every((path) => files.has(`${DOCUMENT_ROOT}/${path}`));
  let isPrepared = !preparation;
  let emails: ArrayBuffer[] = [];

  async function bootOptions(): Promise<BootOptions> {
    const { php = DEFAULT_PHP } = record;
    if (php !== DEFAULT_PHP) onProgress(`Fetching PHP ${php}`);
    const { url: phpUrl } = php === DEFAULT_PHP ? {} : await postForJson<{ url?: string }>('/php', { php });
    return {
      siteUrl,
      runtimeUrl,
      phpUrl,
      files,
      defaultFileTime: defaultFileTime(record),
      readOnly: mounts.readOnlyFiles(),
      install,
    };
  }

  // A site that IndexedDB refuses goes on working, and the person is told.
  const store = (): Promise<void> =>
    contents.store().then(
      () => onProblem(STORAGE_TOPIC),
      (cause) => onProblem(STORAGE_TOPIC, errorMessage(cause)),
    );

  function markAsChanged(): void {
    if (contents.hasWork) return;
    contents.hasWork = true;
    void onChange();
  }

  function commit(job: Job, effects: JobEffects): Promise<void> | undefined {
    const { changes, errors, emails: sent } = effects;
    install = false;
    if (sent.length) emails = trimEmailHistory([...emails, ...sent]);
    const isMounting = job.name === 'apply';
    // The log leaves out what WordPress's installer wrote, which the user did not cause.
    if (job.name !== 'boot')
      log.add([...errors, ...(isMounting ? [] : mounts.handleSiteChanges(changes))], describeJob(job));
    if (isPrepared && isUserChange(job, changes)) markAsChanged();
    return contents.apply(effects) ? store() : undefined;
  }

  const worker = new PhpWorker({
    bootOptions,
    checkLimits: ({ changes }) => contents.checkLimits(changes),
    commit,
    onCrash: (job, message) => log.add([{ level: 'Fatal error', message }], describeJob(job)),
    onProgress,
  });
  const mounts: SiteMounts = new SiteMounts(contents, worker, onProblem);
  const server = new SiteWebServer({
    siteId: record.id,
    runtimeUrl,
    worker,
    files,
    mounts,
    cookies: () => record.cookies,
    async setCookies(cookies) {
      record.cookies = cookies;
      if (contents.isSaved) await worker.enqueue(store);
    },
  });

  const prepared = Promise.resolve(
    preparation && prepareSite(preparation, { siteUrl, worker, mounts, onProgress, onProblem }),
  ).then(() => {
    isPrepared = true;
  });
  const oncePrepared =
    <Input, Output>(work: (input: Input, signal?: AbortSignal) => Output | Promise<Output>) =>
    async (input?: Input, signal?: AbortSignal): Promise<Output> => {
      await prepared;
      return work(input as Input, signal);
    };
  const onceSynced: typeof oncePrepared = (work) =>
    oncePrepared(async (input, signal) => {
      await mounts.sync();
      return work(input, signal);
    });
  const job = <Name extends JobName>(name: Name, check?: (input: JobInput<Name>) => void) =>
    onceSynced((input: JobInput<Name>, signal) => {
      check?.(input);
      return worker.runJob(name, input, signal);
    });

  const site: RunningSite = {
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
    mounts: onceSynced(() =>
      mounts.followed().map(({ record: { folder }, root, leftOut }) => ({ folder, path: root, leftOut })),
    ),
    log: async ({ after = 0, since = 0 }) =>
      log.entries().filter(({ number, time }) => number > after && time >= since),
    deactivatePlugins: onceSynced((plugin, signal) => deactivatePlugins(worker, plugin, signal)),
    install: onceSynced(async ({ addon, entries }) => {
      const root = addonFolderOf(addon);
      mounts.assertWritable(root);
      // The plugin that it replaces may be a single file.
      const changes: FileChanges = new Map([[root, null], [`${root}.php`, null], ...entries]);
      mounts.handleSiteChanges(changes);
      markAsChanged();
      await worker.runJob('apply', { changes, readOnly: [] });
      const problem = await activateAddon(worker, addon);
      // The previous version may have been active, and a broken replacement would then take the site down.
      if (problem && addon.kind === 'plugin') await deactivatePlugins(worker, addon.slug);
      return problem;
    }),
    // A mounted folder that can't be read must not keep the rest of the site from being saved.
    export: oncePrepared(async (addon) => {
      await mounts.sync()?.catch(ignore());
      return addon ? zipAddon(addon, files) : zipSite(record, files, siteUrl);
    }),
    async rename(name) {
      record.name = name;
      if (contents.isSaved) await worker.enqueue(() => contents.store());
      await onChange();
    },
    save: oncePrepared(() =>
      worker.enqueue(async () => {
        const alreadySaved = contents.isSaved;
        await contents.save();
        onProblem(STORAGE_TOPIC);
        await onChange();
        return { name: record.name, alreadySaved };
      }),
    ),
    async delete() {
      worker.close(new Error(`The site "${record.name}" was deleted.`));
      await deleteSite(record.id);
      await options.onDelete();
    },
  };
  return { contents, worker, mounts, site };
}
