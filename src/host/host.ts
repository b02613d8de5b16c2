import { PagewireError } from '../core/errors.js';
import type { Page, PageOpener } from '../core/page.js';
import { allowsDebugging } from '../core/url-policy.js';
import { approvalDetails } from '../hub/approvals.js';
import { Hub } from '../hub/hub.js';
import { PageRegistry } from '../hub/page-registry.js';
import { BUILT_IN_PREFIX, needsHints, parsePolicy } from '../hub/policy.js';
import { openTabForUser } from '../hub/tabs.js';
import { DEFAULT_PORT, PLAYGROUND_PORT } from '../protocol/default-ports.js';
import { BrowserSource } from '../sources/browser/source.js';
import { parseTypedUrlOrFile } from '../sources/browser/url.js';
import { BUILT_IN_TOOLS } from '../tools/built-in/index.js';
import { defineSiteTool } from '../tools/folder/define-site-tool.js';
import { noteFailedRequests } from '../tools/network/tool-call-failures.js';
import { noteCallErrors } from '../tools/page/call-errors.js';
import { type Cleanup, runCleanups } from '../util/cleanups.js';
import { errorMessage } from '../util/error-message.js';
import { ignore } from '../util/ignore.js';
import type { HostContext, HostOptions } from './host-context.js';
import { vmInterrupter } from './interrupt.js';
import { normalizeOptions } from './normalize-options.js';
import type { Addresses } from './options.js';
import { warnOfSuspectPatterns, withPolicyDefaults } from './policy.js';
import type { HostServer } from './server.js';
import { createSiteTools } from './site-tools.js';

/** A running pagewire: its hub, with the browsers, relay and servers that the options ask for. */
export interface Host {
  hub: Hub;
  /** Resolves when all that the options ask for is running. If a part can't start, everything is closed. */
  ready: Promise<Addresses & { modelOrigins?: string[] }>;
  /** Opens a URL or a file that the user named, whatever the policy lets agents open. */
  open(typed: string): Promise<Page>;
  close(): Promise<void>;
}

/**
 * The only place that wires together the parts of pagewire that run in Node, for `createPagewire` and for every command. A part is loaded when
 * an option asks for it, and no browser starts until a page is opened.
 */
export function createHost(typed: HostOptions): Host {
  const options = normalizeOptions(typed);
  const { timeoutMs, approve, warn = () => {}, port = options.playground ? PLAYGROUND_PORT : DEFAULT_PORT } = options;
  for (const [name, ms] of Object.entries({ timeoutMs, navigationTimeoutMs: options.navigationTimeoutMs }))
    if (ms !== undefined && !(ms > 0))
      throw new PagewireError('invalid_input', `${name} is ${ms}. Give milliseconds above 0, or Infinity.`);
  const policy = withPolicyDefaults(parsePolicy(options.policy), options);
  warnOfSuspectPatterns(options.policy, warn);
  const firstPages = options.pages?.map(parseTypedUrlOrFile) ?? [];
  const siteTools = createSiteTools(options);
  const registry = new PageRegistry(siteTools);
  registry.names.reserve(BUILT_IN_PREFIX);
  const browsers = new BrowserSource(registry, {
    ...options,
    // A server has an inspector, which shows the findings.
    diagnoses: options.diagnoses || Boolean(options.serve),
    intercepts: options.watchRefusals || needsHints(policy),
    recordsConsole: policy.pageAccess !== 'none',
    allowsDebugging: policy.debugSites && ((url) => allowsDebugging(policy, url)),
  });
  const opener: PageOpener = {
    readUrl: browsers.readUrl,
    open: (url, signal) => (hostContext.extension ?? browsers).open(url, signal),
    reconnect: async () => void (await Promise.all([browsers.reconnect(), hostContext.extension?.reconnect()])),
    hints: () => hostContext.extension?.hints() ?? [],
  };
  const hub: Hub = new Hub({
    registry,
    opener,
    builtIns: BUILT_IN_TOOLS,
    defineSiteTool,
    policy,
    timeoutMs,
    interrupt: vmInterrupter,
    notesAfterCall: (call, beganAt) => [noteFailedRequests(hub, call, beganAt), noteCallErrors(hub, call, beganAt)],
    approve: approve && ((question) => approve({ ...approvalDetails(question), signal: question.signal })),
  });

  const cleanUps: Cleanup[] = [() => browsers.close(), () => siteTools?.close()];
  let closing: Promise<void> | undefined;
  const onClose = (cleanUp: Cleanup): unknown => (closing ? runCleanups([cleanUp]) : cleanUps.push(cleanUp));
  function close(): Promise<void> {
    closing ??= runCleanups(cleanUps);
    return closing;
  }

  async function openFirstPages(): Promise<void> {
    if (options.serve || options.stdio) await opener.reconnect();
    for (const url of firstPages) await openTabForUser(hub, url).catch((error) => warn(errorMessage(error)));
  }

  const hostContext: HostContext = { hub, options, port, warn, onClose };
  const ready = start(hostContext, firstPages, openFirstPages).catch(async (error) => {
    await close();
    throw error;
  });
  // A program need not look at it: its first call fails in the same way.
  ready.catch(ignore());
  return { hub, ready, open: async (address) => openTabForUser(hub, parseTypedUrlOrFile(address)), close };
}

async function start(hostContext: HostContext, firstPages: URL[], openFirstPages: () => Promise<void>): Host['ready'] {
  const { hub, options, warn } = hostContext;
  const { serve, model, stdio, directTools } = options;
  const relay = options.relay || options.extension;
  if (options.extension) hostContext.extension = (await import('./extension.js')).addExtension(hostContext);
  const serving = serve && (await import('./server.js'));
  // Where another pagewire's relay holds the port, this one shares its tabs and serves HTTP on a free port.
  let server: HostServer | undefined = await serving?.startServer(hostContext, { mayBeTaken: Boolean(relay) });
  const playground = options.playground && (await (await import('./playground.js')).addPlayground(hostContext, server));
  const relayPort =
    playground?.port ?? (relay ? await (await import('./relay.js')).addRelay(hostContext, server) : undefined);
  hostContext.extension?.announce(relayPort as number);
  server ??= await serving?.startServer({ ...hostContext, port: 0 });
  const modelOrigins = model && server?.addModel(model, firstPages);

  const opened = openFirstPages();
  if (stdio) {
    // The client gets its answers at once. Its list waits for the pages, and only its calls for the playground.
    const { serveMcpOnStdio } = await import('../fronts/mcp/stdio.js');
    void serveMcpOnStdio({ hub, directTools, ready: opened }, warn).then(stdio);
    playground?.open().catch((cause) => warn(errorMessage(cause)));
  } else await Promise.all([opened, playground?.open()]);
  return { ...server?.addresses, relayPort, playgroundUrl: playground?.url, modelOrigins };
}
