import { MAX_NAVIGATION_MS } from '../../../protocol/playground/host-channel.js';
import { DOCUMENT_ROOT, siteScopeOf } from '../../../protocol/playground/paths.js';
import { truncate } from '../../../util/text.js';
import { sleep } from '../../../util/waiting.js';
import { FATAL_ERROR_TOPIC } from '../shell/fatal-errors.js';
import { tabUrl } from '../shell/url-options.js';
import { listOpenTabs } from '../sites/presence.js';
import { parseSiteName } from '../sites/site-manager.js';
import { formatEmails, MAX_REPORTED_TEXT } from './emails.js';
import { fileTools } from './file-tools.js';
import type { SiteTools } from './input.js';
import { SAVED_STORAGE_NAME } from './list-sites.js';
import { summarizePhpErrors } from './php-error-summary.js';
import { formatPhpLog } from './read-logs.js';
import { sendSiteRequest } from './request.js';

const LOGGED_OUT =
  'Nobody is logged in in the tab, so it has no wp-admin and no abilities. Log in there as admin, with the password "password", or ask the person to. playground_request needs no login.';
const TAB_CHECK_MS = 100;
/** Prints the versions of WordPress and PHP. It loads none of WordPress, so it works on a broken site too. */
const VERSIONS = `<?php @include '${DOCUMENT_ROOT}/wp-includes/version.php'; echo $wp_version ?? 'unknown', "\\n", PHP_VERSION;`;

/** The handlers of the playground's tools that work on one site. */
export const siteTools: SiteTools = {
  ...fileTools,
  request: sendSiteRequest,
  read_logs: async ({ site }, { after = 0 }) => formatPhpLog(await site.log({ after }), after),
  get_current_url: async ({ tab }, { siteId }) => ({ url: await (await tab.viewOf(siteId)).pathOf(siteId) }),
  list_emails: async ({ site }) => formatEmails(await site.emails()),

  async execute_php({ site, signal }, { code }) {
    const { text, errors, exitCode } = await site.run({ code: code.replace(/^\uFEFF/, '') }, signal);
    // The log is truncated, so that a warning in a loop can't push the answer over the size limit.
    const message =
      errors.length > MAX_REPORTED_TEXT ? '"errors" is cut short. playground_read_logs has the rest.' : undefined;
    return { text, errors: truncate(errors, MAX_REPORTED_TEXT), exitCode, message };
  },

  async deactivate_plugins({ tab, site, signal }, { siteId, plugin }) {
    const done = await site.deactivatePlugins(plugin?.trim(), signal);
    if (plugin && !done.deactivated.length)
      throw new Error(`No plugin "${plugin}" is active. These are: ${done.active.join(', ') || 'none'}.`);
    if (tab.store.state.showing === siteId) tab.notices.withdraw(FATAL_ERROR_TOPIC);
    return done;
  },

  async navigate({ tab, signal }, { siteId, path }) {
    const { url, status = 0, errors } = await (await tab.viewOf(siteId)).visit({ siteId, path }, signal);
    const answer = { url, httpStatusCode: status >= 400 ? status : undefined, ...summarizePhpErrors(errors) };
    return url.startsWith('/wp-login.php?redirect_to') ? { ...answer, message: LOGGED_OUT } : answer;
  },

  async get_site_info(call, input) {
    const [wpVersion, phpVersion] = (await call.site.run({ code: VERSIONS }, call.signal)).text.split('\n').slice(-2);
    const siteUrl = location.origin + siteScopeOf(input.siteId);
    const shown = await siteTools.get_current_url(call, input);
    const mounts = await call.site.mounts();
    const facts = { documentRoot: `${DOCUMENT_ROOT}/`, siteUrl, wpVersion, phpVersion };
    return { ...shown, ...facts, mounts: mounts.length ? mounts : undefined };
  },

  async rename_site({ site }, { siteId, newName }) {
    const name = parseSiteName(newName);
    await site.rename(name);
    return { success: true, siteId, newName: name };
  },

  async save_in_browser({ site }, { siteId }) {
    const { name, alreadySaved } = await site.save();
    return { success: true, alreadySaved, siteId, name, storage: SAVED_STORAGE_NAME };
  },

  async open_site_in_new_tab({ tab, signal }, { siteId }) {
    const before = new Set((await listOpenTabs()).map(({ id }) => id));
    const opened = open(tabUrl(siteId));
    if (!opened)
      throw new Error(`The browser blocked the new tab. Ask the person to allow pop-ups, or to open ${tabUrl(siteId)}`);
    opened.opener = null;
    const deadline = Date.now() + MAX_NAVIGATION_MS;
    while (!(await listOpenTabs()).some(({ id, showing }) => showing === siteId && !before.has(id))) {
      signal?.throwIfAborted();
      if (opened.closed || Date.now() > deadline) throw new Error('The new tab did not come to show the site.');
      await sleep(TAB_CHECK_MS);
    }
    return { siteId, name: (await tab.sites.list()).find(({ id }) => id === siteId)?.name, isActive: true };
  },
};
