/** @jsxImportSource preact */
import type { FunctionComponent, VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Inspection } from '../../check/inspection.js';
import { errorMessage } from '../../util/error-message.js';
import type { ConnectionState, InspectorBackend } from './backend.js';
import { CallsView, NO_FILTER } from './calls.js';
import type { ConsentListProps } from './consent.js';
import { FindingsView } from './findings.js';
import { TokenForm } from './prompts.js';
import { StatsView } from './stats.js';
import { ToolsView } from './tools.js';
import { useConsentSlots } from './use-consent-slots.js';
import { useInspection } from './use-inspection.js';

/** The props of the inspector's Page view, which shows a tab as an agent sees it. */
export interface PageViewProps extends Pick<Inspection, 'pages' | 'calls' | 'formTools'> {
  server: NonNullable<InspectorBackend['server']>;
  /** The view stays mounted while another is shown, so that it remembers the chosen page. */
  isShown: boolean;
}

/**
 * The parts of the inspector that need a server. served.ts passes them in, which keeps them out of the bundle for
 * pages.
 */
export interface ServerOnlyParts {
  PagePicker: FunctionComponent<PageViewProps>;
  QuestionList: FunctionComponent<ConsentListProps>;
  css: string;
}

const CONNECTION_LABELS: Record<ConnectionState, string> = {
  connecting: 'Connecting',
  live: 'Live',
  lost: 'Server not reachable',
  locked: 'Locked',
};

/** The inspector's root component: its header, pending approvals and views. */
export function InspectorApp({ backend, served }: { backend: InspectorBackend; served?: ServerOnlyParts }): VNode {
  const { pages, calls, stats, consents, formTools, connection } = useInspection(backend);
  const [shown, setShown] = useState('Tools');
  const [problem, setProblem] = useState('');
  const [filter, setFilter] = useState(NO_FILTER);
  // Held here, so that the buttons below the prompts render again, and notice, when a prompt moves them.
  const questions = useConsentSlots(connection === 'live' ? consents : []);
  const { server } = backend;

  async function report(action: Promise<unknown>): Promise<boolean> {
    setProblem('');
    try {
      await action;
      return true;
    } catch (cause) {
      setProblem(errorMessage(cause));
      return false;
    }
  }

  const counts = {
    Tools: pages.flatMap(({ frames }) => frames).reduce((sum, { tools }) => sum + tools.length, 0),
    ...(served && { Page: 0 }),
    Findings: pages.flatMap(({ findings }) => findings).filter(({ severity }) => severity !== 'note').length,
    Calls: calls.length,
    Statistics: 0,
  };
  const isLocked = connection === 'locked';

  return (
    <div class="app">
      <header>
        <h1>
          pagewire <span>inspector</span>
        </h1>
        <nav aria-label="Views" hidden={isLocked}>
          {Object.entries(counts).map(([view, count]) => (
            <button type="button" key={view} aria-current={view === shown} onClick={() => setShown(view)}>
              {view} {count > 0 && <span class="count">{count}</span>}
            </button>
          ))}
        </nav>
        <p class={`connection ${connection}`} role="status">
          {CONNECTION_LABELS[connection]}
        </p>
      </header>
      {/* In a developer's page, the `main` landmark belongs to that page. */}
      <div class="body" role={served && 'main'}>
        <div class="notices" aria-live="assertive">
          {served && server && (
            <served.QuestionList {...questions} answer={(id, allow) => report(server.answer(id, allow))} />
          )}
          {problem && <p class="problem">{problem}</p>}
        </div>
        {isLocked && server && <TokenForm unlock={server.unlock} />}
        {/* Tools stay mounted, so that a filled form and a running call survive a switch to another view. */}
        <div class="view" hidden={isLocked || shown !== 'Tools'}>
          <ToolsView pages={pages} backend={backend} report={report} />
        </div>
        {served && server && (
          <served.PagePicker
            pages={pages}
            calls={calls}
            formTools={formTools}
            server={server}
            isShown={!isLocked && shown === 'Page'}
          />
        )}
        {!isLocked && shown !== 'Tools' && shown !== 'Page' && (
          // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard has to be able to scroll it
          <div key={shown} class="view padded" tabIndex={0}>
            {shown === 'Findings' && <FindingsView pages={pages} />}
            {shown === 'Calls' && (
              <CallsView calls={calls} stats={stats} pages={pages} filter={filter} onFilter={setFilter} />
            )}
            {shown === 'Statistics' && <StatsView calls={calls} stats={stats} />}
          </div>
        )}
      </div>
    </div>
  );
}
