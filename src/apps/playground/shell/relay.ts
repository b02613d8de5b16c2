import { completedOutcome, errorOutcome, MAX_NOTE_LENGTH, withNotes } from '../../../core/outcome.js';
import type { Outcome } from '../../../core/tool.js';
import { connectRelay, listTools } from '../../../page/entries/library.js';
import { HOST_CHANNEL_TOOL, type HostChannel } from '../../../protocol/playground/host-channel.js';
import { PLAYGROUND_TOOL_PREFIX } from '../../../protocol/playground/tools.js';
import { errorMessage } from '../../../util/error-message.js';
import { ignore } from '../../../util/ignore.js';
import type { JsonObject } from '../../../util/json.js';
import { truncate } from '../../../util/text.js';
import { authenticate, NoTokenError } from '../auth.js';
import { findRunningSite } from '../sites/site.js';
import { summarizePhpErrors } from '../tools/php-error-summary.js';
import { formatPhpError } from '../worker/php-errors.js';
import type { AgentCallList } from './call-list.js';
import { createHostChannelHandlers } from './host-channel.js';
import type { PlaygroundTab } from './tab.js';

const NO_TOKEN = 'token';

const toNote = (text: string): string => truncate(text, MAX_NOTE_LENGTH);

/** Tells the person that this browser is not authorized, and shows the tab as not connected. */
export function showNoTokenNotice({ notices, store }: PlaygroundTab): void {
  notices.show({ topic: NO_TOKEN, text: new NoTokenError().message, isPersistent: true });
  store.set({ connection: undefined });
}

/**
 * Connects the tab to pagewire's relay, and answers the calls that come over it. `opened` resolves once the tab has its
 * first site.
 */
export function connectTabToRelay(
  tab: PlaygroundTab,
  calls: AgentCallList,
  port: number,
  opened: Promise<unknown>,
): void {
  const hostChannel = createHostChannelHandlers(tab, opened);

  async function callHostChannel({ method, input }: JsonObject, signal: AbortSignal): Promise<Outcome> {
    if (!Object.hasOwn(hostChannel, `${method}`)) return errorOutcome('The tab is of another version. Reload it.');
    const answer = hostChannel[method as keyof HostChannel](input as never, signal);
    if (method === 'pack' || method === 'unpack') {
      const { name, addon } = input as { name?: string; addon?: { slug: string } };
      const shown = { name: name ?? addon?.slug };
      calls.add({
        name: method === 'pack' ? 'export' : 'import',
        input: shown,
        outcome: answer.then(completedOutcome),
      });
    }
    return answer.then(completedOutcome, (cause: unknown) => errorOutcome(errorMessage(cause)));
  }

  async function recordAndCallPluginTool(
    name: string,
    input: JsonObject,
    call: () => Promise<Outcome>,
  ): Promise<Outcome> {
    const tool = (await listTools()).find((each) => each.name === name);
    const outcome = callPluginTool(Boolean(tool?.annotations?.readOnlyHint), call);
    calls.add({ name, input, outcome }, tool?.inputSchema);
    return outcome;
  }

  /** Calls a WordPress plugin's tool, and adds as notes the PHP errors that the page's requests caused meanwhile. */
  async function callPluginTool(isReadOnly: boolean, call: () => Promise<Outcome>): Promise<Outcome> {
    try {
      if (!isReadOnly) tab.switchGuard.assertNotSwitched();
    } catch (cause) {
      return errorOutcome(cause);
    }
    const [{ showing = '' }, since] = [tab.store.state, Date.now()];
    const outcome = await call();
    const logged = await (await findRunningSite(showing))?.log({ since }).catch(ignore());
    const { phpErrors = [] } = summarizePhpErrors(logged?.filter(({ isPages }) => isPages));
    return withNotes(outcome, phpErrors.map(formatPhpError).map(toNote));
  }

  /** Calls a `playground_*` tool, and adds new notices as notes, since an agent may never list the sites. */
  async function callPlaygroundTool({ siteId }: JsonObject, call: () => Promise<Outcome>): Promise<Outcome> {
    const outcome = await call();
    const unreported = tab.notices.takeUnreported(typeof siteId === 'string' ? siteId : undefined);
    const { message = '' } = Object(outcome.output);
    return withNotes(outcome, unreported.filter((text) => !message.includes(text)).map(toNote));
  }

  let lacksToken = tab.store.state.connection === undefined;
  /** Runs before each attempt to connect, so a link that is opened in another tab authorizes this one too. */
  async function sessionKey(): Promise<string> {
    const key = await authenticate();
    if (key) tab.notices.withdraw(NO_TOKEN);
    else if (!lacksToken) showNoTokenNotice(tab);
    lacksToken = !key;
    if (!key) throw new NoTokenError();
    return key;
  }

  document.documentElement.dataset.tab = tab.id;
  connectRelay({
    port,
    frames: false,
    // The relay of another port treats this tab as it does any site's.
    token: port === Number(location.port) ? sessionKey : undefined,
    onState(connection) {
      tab.store.set({ connection: lacksToken ? undefined : connection });
      // pagewire may be back with other flags.
      if (connection === 'connected') void tab.sites.reviewMounts();
    },
    around({ name, input, signal }, call) {
      if (name === HOST_CHANNEL_TOOL) return callHostChannel(input, signal);
      return name.startsWith(PLAYGROUND_TOOL_PREFIX)
        ? callPlaygroundTool(input, call)
        : recordAndCallPluginTool(name, input, call);
    },
  });
}
