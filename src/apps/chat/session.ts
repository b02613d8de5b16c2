import type { HubAgentOptions } from '../../fronts/agent/agent.js';
import { Agent, type AgentEvent, type AgentOptions, type Answer } from '../../fronts/agent/agent.js';
import { ModelError } from '../../fronts/agent/provider.js';
import { truncateResultText } from '../../fronts/agent/result-text.js';
import { buildSystemPrompt } from '../../fronts/agent/system-prompt.js';
import { NO_RESULT_TEXT } from '../../hub/content.js';
import { Hub } from '../../hub/hub.js';
import type { RegisteredTool } from '../../hub/page-registry.js';
import { readJsonLd } from '../../injected/registry/json-ld.js';
import { attachCurrentPage, type CurrentPage, type CurrentPageOptions } from '../../sources/document/current-page.js';
import { errorMessage } from '../../util/error-message.js';
import { ignore } from '../../util/ignore.js';
import { draftFormTools } from './draft-form.js';
import { UnloadWatcher, waitForPageTools } from './navigation.js';
import type { SavedChat } from './store.js';

/** For how long after a navigation the next page automatically resumes an unfinished answer. */
export const MAX_RESUME_MS = 60_000;

/** The model and agent options that the chat element's attributes and properties configure. */
export type ChatSettings = Pick<AgentOptions, 'provider' | 'confirm' | 'maxTurns' | 'timeoutMs' | 'toolPrefix'> & {
  system?: string | null;
};

/** The callbacks through which a `ChatSession` gets its settings and approvals, and reports its progress. */
export interface ChatSessionHost extends Pick<AgentOptions, 'approve' | 'onProgress'> {
  /** Called before every request. Throws if the element is not configured. */
  settings(): ChatSettings;
  onEvent(event: AgentEvent): void;
  onStart(): void;
  onEnd(ending: Answer | Error): void;
}

const isOwnForm = (registered?: RegisteredTool): boolean => registered?.tool.via === 'form' && !registered.frame.id;
const ownTools: CurrentPageOptions['ownTools'] = () => [...draftFormTools.values()].flatMap((draft) => draft() ?? []);
const currentView = (): string => location.pathname + location.hash;

/** One conversation in one document. It runs the agent, and saves an unfinished answer for the next page to resume. */
export class ChatSession {
  readonly agent: Agent;
  isBusy = false;
  /** Resolves when the latest answer has ended, whether or not it succeeded. */
  ended: Promise<unknown> | undefined;
  isUnfinished: boolean;
  /** Whether the previous page unloaded in the middle of an answer, recently enough to resume it. */
  readonly shouldResume: boolean;
  readonly #host: ChatSessionHost;
  readonly #options: HubAgentOptions;
  readonly #unload = new UnloadWatcher();
  readonly #currentPage: CurrentPage;
  #turns: number;
  readonly #lifetime = new AbortController();
  #formCall: string | undefined;
  #isNewPage = false;
  #wasCutByUnload = false;

  constructor(host: ChatSessionHost, { messages, resume, unfinished }: SavedChat) {
    this.#host = host;
    this.shouldResume = Date.now() - (resume?.at ?? 0) < MAX_RESUME_MS;
    this.isUnfinished = unfinished === true;
    this.#turns = resume?.turns ?? 0;
    const hub = new Hub();
    const currentPage = attachCurrentPage(hub.registry, { ownTools });
    this.#currentPage = currentPage;
    let view = currentView();
    const refresh = async (): Promise<void> => {
      if (this.#turns) await this.#unload.waitIfUnloading();
      // The hub waits after a call, but a route can also change a moment later.
      if (this.#isNewPage || (this.#turns && view !== currentView()))
        await waitForPageTools(ownTools, this.#lifetime.signal);
      if (this.#isNewPage) await this.#answerForm(resume?.form);
      [this.#isNewPage, view, this.#formCall] = [false, currentView(), undefined];
      this.#configure();
      await currentPage.refresh();
    };
    const onEvent = (event: AgentEvent): void => {
      if (event.type === 'message' && event.message.role === 'assistant' && !event.message.ending) this.#turns++;
      if (event.type === 'call' && event.call.result) view = currentView();
      if (
        event.type === 'call' &&
        event.call.state === 'running' &&
        isOwnForm(hub.registry.toolByName(event.call.name))
      )
        this.#formCall = event.call.id;
      if (!this.#isClosed) host.onEvent(event);
    };
    // `#configure` adds the other options before each request.
    const options: Partial<HubAgentOptions> = {
      messages,
      tools: { hub, page: currentPage.page, origin: location.origin, refresh },
      approve: host.approve,
      onProgress: host.onProgress,
      onEvent,
    };
    this.#options = options as HubAgentOptions;
    this.agent = new Agent(this.#options);
  }

  send(text: string): Promise<Answer> {
    return this.#run(0, () => this.agent.send(text));
  }

  retry(): Promise<Answer> {
    return this.#run(0, () => this.agent.retry());
  }

  resume(): Promise<Answer> {
    this.#isNewPage = true;
    return this.#run(this.#turns, () => this.agent.retry(this.#turns));
  }

  snapshot(isLeaving: boolean): SavedChat {
    // Browsers may abort requests before they fire `pagehide`.
    const goesOn = isLeaving && (this.isBusy || (this.#wasCutByUnload && this.#unload.isUnderWay));
    const resume = goesOn ? { at: Date.now(), turns: this.#turns, form: this.#formCall } : undefined;
    return { messages: this.agent.messages, unfinished: this.isUnfinished, resume };
  }

  /** Stops the agent without notifying the host, which has moved on to another session. */
  close(): void {
    this.#lifetime.abort();
    this.agent.stop();
    this.#currentPage.close();
  }

  get #isClosed(): boolean {
    return this.#lifetime.signal.aborted;
  }

  /** Adds this page's JSON-LD to the result of the form call that navigated here. */
  async #answerForm(callId: string | undefined): Promise<void> {
    const last = this.agent.messages.at(-1);
    const call = last?.role === 'assistant' ? last.calls.find(({ id }) => id === callId) : undefined;
    const data = call && call.state !== 'drafted' && (await readJsonLd());
    if (!data || !call.result || call.result.isError) return;
    // Drop the empty result that a registry gives for such a form, in any of its spellings.
    const said = call.result.text.split('\n').filter((line) => ![NO_RESULT_TEXT, 'null', '[]'].includes(line));
    call.result = {
      text: [...said, `The form led to a page that says: ${truncateResultText(JSON.stringify(data))}`].join('\n'),
    };
  }

  #run(turns: number, work: () => Promise<Answer>): Promise<Answer> {
    const answer = this.#answer(turns, work);
    this.ended = answer.catch(ignore());
    return answer;
  }

  async #answer(turns: number, work: () => Promise<Answer>): Promise<Answer> {
    const host = this.#host;
    const stopWatching = this.#unload.watch();
    const [wasUnfinished, count] = [this.isUnfinished, this.agent.messages.length];
    const end = (ending: Answer | Error, isUnfinished: boolean): void => {
      stopWatching();
      this.isBusy = false;
      this.isUnfinished = isUnfinished;
      this.#wasCutByUnload = ending instanceof ModelError && this.#unload.isUnderWay;
      if (!this.#isClosed) host.onEnd(ending);
    };
    this.#turns = turns;
    this.isBusy = this.isUnfinished = true;
    try {
      host.onStart();
      // A page that has just loaded may not have configured the element yet.
      if (!this.#isNewPage) this.#configure();
      const answer = await work();
      end(answer, answer.ending === 'turn_limit');
      return answer;
    } catch (error) {
      const hasAsked = this.agent.messages.length > count || error instanceof ModelError;
      end(error instanceof Error ? error : new Error(errorMessage(error)), wasUnfinished || hasAsked);
      throw error;
    }
  }

  #configure(): void {
    const { system, ...settings } = this.#host.settings();
    Object.assign(this.#options, settings, {
      system: () => buildSystemPrompt({ url: location.href, title: document.title }, system),
    });
  }
}
