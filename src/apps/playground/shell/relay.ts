import { messageOf } from '../../../core/errors.js';
import { completed, failed, MAX_NOTE_LENGTH } from '../../../core/outcome.js';
import type { JsonObject, Outcome } from '../../../core/tool.js';
import { connectRelay, listTools } from '../../../page/entries/library.js';
import { BACKSTAGE, type Backstage } from '../../../protocol/playground/backstage.js';
import { ignore } from '../../../util/ignore.js';
import { clip } from '../../../util/text.js';
import { authenticate, NoTokenError } from '../auth.js';
import { reachSite } from '../sites/site.js';
import { TOOL_PREFIX } from '../tools/definitions.js';
import { toldErrors } from '../tools/told-errors.js';
import { lineOf } from '../worker/php-errors.js';
import { backstageOf } from './backstage.js';
import type { CallList } from './call-list.js';
import type { Tab } from './tab.js';

const NO_TOKEN = 'token';

export function showNoToken({ notices, store }: Tab): void {
  notices.show({ topic: NO_TOKEN, text: new NoTokenError().message, lasts: true });
  store.set({ connection: undefined });
}

/** Connects the tab to pagewire. `opened` resolves once it has its first site. */
export function connectTab(tab: Tab, calls: CallList, port: number, opened: Promise<unknown>): void {
  const backstage = backstageOf(tab, opened);

  async function callBackstage({ method, input }: JsonObject, signal: AbortSignal): Promise<Outcome> {
    if (!Object.hasOwn(backstage, `${method}`)) return failed('The tab is of another version. Reload it.');
    const answer = backstage[method as keyof Backstage](input as never, signal);
    if (method === 'pack' || method === 'unpack') {
      const { name, addon } = input as { name?: string; addon?: { slug: string } };
      const shown = { name: name ?? addon?.slug };
      calls.add({ name: method === 'pack' ? 'export' : 'import', input: shown, outcome: answer.then(completed) });
    }
    return answer.then(completed, (cause: unknown) => failed(messageOf(cause)));
  }

  async function listAndCallPlugin(name: string, input: JsonObject, call: () => Promise<Outcome>): Promise<Outcome> {
    const tool = (await listTools()).find((each) => each.name === name);
    const outcome = callPlugin(Boolean(tool?.annotations?.readOnlyHint), call);
    calls.add({ name, input, outcome }, tool?.inputSchema);
    return outcome;
  }

  /** A plugin's tool does its work through requests of its page. */
  async function callPlugin(isReadOnly: boolean, call: () => Promise<Outcome>): Promise<Outcome> {
    try {
      if (!isReadOnly) tab.agentsPlace.assertKnown();
    } catch (cause) {
      return failed(cause);
    }
    const [{ showing = '' }, since] = [tab.store.state, Date.now()];
    const outcome = await call();
    const logged = await (await reachSite(showing))?.log({ since }).catch(ignore());
    const { phpErrors = [] } = toldErrors(logged?.filter(({ isPages }) => isPages));
    return withNotes(outcome, phpErrors.map(lineOf));
  }

  /** An agent need never list the sites, and still has to hear what is wrong with the one that it works in. */
  async function callOwn({ siteId }: JsonObject, call: () => Promise<Outcome>): Promise<Outcome> {
    const outcome = await call();
    const untold = tab.notices.takeUntold(typeof siteId === 'string' ? siteId : undefined);
    const { message = '' } = Object(outcome.output);
    return withNotes(
      outcome,
      untold.filter((text) => !message.includes(text)),
    );
  }

  let lacksToken = tab.store.state.connection === undefined;
  /** Runs before each attempt to connect, so a link that is opened in another tab authorizes this one too. */
  async function sessionKey(): Promise<string> {
    const key = await authenticate();
    if (key) tab.notices.withdraw(NO_TOKEN);
    else if (!lacksToken) showNoToken(tab);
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
      if (name === BACKSTAGE) return callBackstage(input, signal);
      return name.startsWith(TOOL_PREFIX) ? callOwn(input, call) : listAndCallPlugin(name, input, call);
    },
  });
}

function withNotes(outcome: Outcome, notes: string[]): Outcome {
  const added = notes.map((note) => clip(note, MAX_NOTE_LENGTH));
  return added.length ? { ...outcome, notes: [...(outcome.notes ?? []), ...added] } : outcome;
}
