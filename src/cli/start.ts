import { setFlagsFromString } from 'node:v8';
import type { Page } from '../core/page.js';
import { createHost, type Host } from '../host/host.js';
import type { HostOptions } from '../host/host-context.js';
import { ClientSession, type ClientSessionOptions } from '../hub/clients/client-session.js';
import { openPage } from '../hub/clients/open-page.js';
import type { Hub } from '../hub/hub.js';
import { parseTypedUrlOrFile } from '../sources/browser/url.js';
import { waitForValue } from '../util/waiting.js';
import { beforeExit } from './exit.js';
import type { AgentFlags, BrowserFlags } from './flags/browser.js';
import type { PlaygroundFlags } from './flags/playground.js';
import type { PolicyFlags } from './flags/policy.js';
import type { RelayFlags } from './flags/relay.js';
import type { ServerFlags } from './flags/server.js';
import { warn } from './terminal.js';

/** All the flags that configure a host. Each command has some of them. */
export type Flags = BrowserFlags & PolicyFlags & AgentFlags & Partial<RelayFlags & ServerFlags> & PlaygroundFlags;

/** Creates a host from the flags, plus the options that the command itself sets. It closes when the process ends. */
export function startHost(flags: Flags, more: HostOptions = {}): Host {
  const { headless, browser, profile, cdp, legacyAlias, inject, port, directTools } = flags;
  const { wordpress, php, blueprint, mount: mounts, exports, open } = flags;
  // V8 would optimise the sandbox's WebAssembly at once, and take the CPU from a starting browser. The setting is the
  // whole process's, so only a command may change it.
  if (flags.siteTools) setFlagsFromString('--wasm-tiering-budget=2000000000');
  const host = createHost({
    headless,
    browser,
    browserArgs: flags.browserArg,
    profile,
    downloads: flags.downloads,
    ignoreHttpsErrors: flags.ignoreHttpsErrors,
    cdp,
    cdpHeaders: flags.cdpHeader,
    legacyAlias,
    inject,
    siteTools: flags.siteTools,
    timeoutMs: flags.timeout && flags.timeout * 1000,
    navigationTimeoutMs: flags.navigationTimeout && flags.navigationTimeout * 1000,
    policy: {
      allowTools: flags.allowTool,
      denyTools: flags.denyTool,
      allowSites: flags.allowSite,
      allowSchemes: flags.allowScheme,
      readOnly: flags.readOnly,
      confirm: flags.confirm,
      acceptDialogs: flags.acceptDialogs,
      submitForms: flags.submitForms,
      debuggingTools: flags.debuggingTools,
      pageAccess: flags.pageAccess,
      uploadFolders: flags.allowUpload,
    },
    relay: flags.relay ? { origins: flags.allowOrigin } : undefined,
    extension: flags.extension,
    playground: flags.playground ? { wordpress, php, blueprint, mounts, exports, open } : undefined,
    port,
    directTools,
    warn,
    ...more,
  });
  beforeExit(host.close);
  return host;
}

/**
 * For a command that has no policy flags, because the user names each call: allows saved tools and the built-in tools
 * of page access, in any browser. `debug` has every tab's requests recorded, so a command asks for it only if it needs it.
 */
export function withPageAccessAllowed(flags: Flags, needsDebug = false): Flags {
  return { ...flags, pageAccess: needsDebug ? 'debug' : 'act' };
}

/** Starts a host, and opens the one page that a command works on. */
export async function openOnePage(
  url: string,
  flags: Flags,
  more?: HostOptions,
  client?: Pick<ClientSessionOptions, 'approve' | 'preferences'>,
): Promise<{ hub: Hub; session: ClientSession; page: Page }> {
  const { hub } = startHost(flags, more);
  const session = new ClientSession(hub, { ...client, kind: 'local', caller: 'command' });
  const { page, notes } = await openPage(hub, session, parseTypedUrlOrFile(url), { isUsersAddress: true });
  for (const note of notes) warn(note);
  return { hub, session, page };
}

/** Resolves as soon as `isThere` holds, or after `--wait`: some pages register their tools after they have loaded. */
export async function waitForTools(hub: Hub, { wait = 2 }: { wait?: number }, isThere: () => boolean): Promise<void> {
  await waitForValue(hub.registry.onChange, isThere, wait * 1000);
}
