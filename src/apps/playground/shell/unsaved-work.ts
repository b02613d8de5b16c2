import type { PlaygroundTab } from './tab.js';

const TOPIC = 'unsaved work';

/** Makes the browser ask before this tab closes with changes that are stored nowhere. */
export function guardUnsavedWork(tab: PlaygroundTab): void {
  const { store, sites, notices } = tab;
  addEventListener('beforeunload', (event) => sites.hasUnsavedChanges && event.preventDefault());

  // A browser asks only in a tab with user activation. Where an agent has done all the work, a notice warns instead.
  let warnedSiteId: string | undefined;
  store.onChange(() => {
    const site = store.state.sites.find(({ id, isSaved, hasWork }) => hasWork && !isSaved && sites.runsHere(id));
    if (site?.id === warnedSiteId) return;
    warnedSiteId = site?.id;
    if (!site || navigator.userActivation?.hasBeenActive !== false) return notices.withdraw(TOPIC);
    const action = { label: 'Save it', run: async () => (await sites.open(site.id)).save() };
    const text = 'A temporary site has changes, which end with this tab.';
    notices.show({ topic: TOPIC, text, action, isPersistent: true });
  });
}
