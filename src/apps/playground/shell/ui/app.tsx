/** @jsxImportSource preact */
import type { JSX } from 'preact';
import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { Notice } from '../state.js';
import type { PlaygroundTab } from '../tab.js';
import { AgentPanel } from './agent.js';
import { IconButton } from './icon.js';
import { NewSiteButton, SiteList } from './site-list.js';

/** The root component of the playground's shell: address bar, sidebar, notices and the site's frame. */
export function App({ tab }: { tab: PlaygroundTab }): JSX.Element {
  const [, redraw] = useState(tab.store.state);
  const [hasSidebar, setHasSidebar] = useState(() => matchMedia('(min-width: 800px)').matches);
  const stage = useRef<HTMLDivElement>(null);
  const { state } = tab.store;
  const { showing, progress } = state;
  const notices = state.notices.filter(({ siteId, isUrgent }) => !siteId || siteId === showing || isUrgent);
  const name = state.sites.find(({ id }) => id === showing)?.name;

  useLayoutEffect(() => {
    stage.current?.append(tab.viewer.frame.element);
    return tab.store.onChange(() => redraw(tab.store.state));
  }, [tab]);
  useEffect(() => {
    document.title = [name, 'pagewire playground'].filter(Boolean).join(' · ');
  }, [name]);

  return (
    <div class="app">
      <header>
        <IconButton icon="menu" label="Sites and agent" onClick={() => setHasSidebar(!hasSidebar)} />
        <h1>
          pagewire <span>playground</span>
        </h1>
        <AddressBar tab={tab} />
      </header>
      <aside hidden={!hasSidebar}>
        <SiteList tab={tab} />
        <AgentPanel state={state} />
      </aside>
      <main>
        <div class="notices">
          {notices.map((notice) => (
            <NoticeBar key={notice.topic} tab={tab} notice={notice} />
          ))}
        </div>
        <div class="stage" ref={stage} inert={!showing || Boolean(progress)} />
        {progress && (
          <div class="cover">
            <progress value={progress.share} aria-label="Starting the site" />
            <p>{progress.caption}</p>
          </div>
        )}
        {!showing && !progress && (
          <div class="cover">
            <p>No site is open. Choose one from the list, or start a new one.</p>
            <NewSiteButton tab={tab} label="Start a site" />
          </div>
        )}
      </main>
    </div>
  );
}

function AddressBar({ tab }: { tab: PlaygroundTab }): JSX.Element {
  const { showing, path, isLoading } = tab.store.state;
  const [typed, setTyped] = useState<string>();
  const field = useRef<HTMLInputElement>(null);
  // A page may arrive after the person has selected the address, and what they type next still has to replace it.
  const isSelected = typed === undefined && field.current && isAllSelected(field.current);
  useLayoutEffect(() => {
    if (isSelected) field.current?.select();
  }, [path]);
  function go(to?: string): void {
    setTyped(undefined);
    if (showing) tab.runUserAction(() => tab.viewer.visit(showing, to));
  }
  function submit(event: Event): void {
    event.preventDefault();
    go(typed);
  }
  return (
    <form class="address" aria-busy={isLoading} onSubmit={submit}>
      <IconButton icon="reload" label="Reload" disabled={!showing} onClick={() => go()} />
      <input
        ref={field}
        aria-label="Address"
        value={typed ?? path}
        placeholder={showing && 'Another website'}
        disabled={!showing}
        spellcheck={false}
        autocapitalize="off"
        onInput={({ currentTarget }) => setTyped(currentTarget.value)}
        onBlur={() => setTyped(undefined)}
      />
      <button type="button" class="quiet" disabled={!showing} onClick={() => go('/')}>
        Home
      </button>
      <button type="button" class="quiet" disabled={!showing} onClick={() => go('/wp-admin/')}>
        Admin
      </button>
    </form>
  );
}

function isAllSelected(field: HTMLInputElement): boolean {
  return field === document.activeElement && field.selectionStart === 0 && field.selectionEnd === field.value.length;
}

function NoticeBar({ tab, notice: { topic, text, action } }: { tab: PlaygroundTab; notice: Notice }): JSX.Element {
  const dismiss = (): void => tab.notices.withdraw(topic);
  function accept(): void {
    dismiss();
    tab.runUserAction(() => action?.run());
  }
  return (
    <div class="notice" role="alert">
      <p>{text}</p>
      {action && (
        <button type="button" onClick={accept}>
          {action.label}
        </button>
      )}
      <IconButton icon="close" label="Dismiss" onClick={dismiss} />
    </div>
  );
}
