import type { PlaygroundTab } from './tab.js';

const TOPIC = 'unsaved work';

/** Has the browser ask before this tab goes with work that is stored nowhere. */
export function guardUnsavedWork(tab: PlaygroundTab): void {
  const { store, sites, notices } = tab;
  addEventListener('beforeunload', (event) => sites.hasUnsavedChanges && event.preventDefault());

  // A browser asks only in a tab that has been clicked or typed in, and so not where an agent has done all the work.
  let toldOf: string | undefined;
  store.onChange(() => {
    const site = store.state.sites.find(({ id, isSaved, hasWork }) => hasWork && !isSaved && sites.runsHere(id));
    if (site?.id === toldOf) return;
    toldOf = site?.id;
    if (!site || navigator.userActivation?.hasBeenActive !== false) return notices.withdraw(TOPIC);
    const action = { label: 'Save it', run: async () => (await sites.open(site.id)).save() };
    const text = 'A temporary site has changes, which end with this tab.';
    notices.show({ topic: TOPIC, text, action, isPersistent: true });
  });
}
