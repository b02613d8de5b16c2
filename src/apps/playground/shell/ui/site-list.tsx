/** @jsxImportSource preact */
import type { JSX } from 'preact';
import { useRef, useState } from 'preact/hooks';
import { readNormalizedZip, requireSiteInZip, type SiteArchive } from '../../../../protocol/playground/site-archive.js';
import { findAddonInZip } from '../../sites/addon-archive.js';
import type { RunningSite } from '../../sites/site.js';
import { MAX_SITE_NAME_LENGTH, parseSiteName, type SiteSummary } from '../../sites/site-manager.js';
import type { PlaygroundTab } from '../tab.js';
import { IconButton } from './icon.js';

const DOWNLOAD_START_MS = 60_000;

/** The sidebar's list of sites, with the buttons that create and import one. */
export function SiteList({ tab }: { tab: PlaygroundTab }): JSX.Element {
  const { sites, showing } = tab.store.state;
  const picker = useRef<HTMLInputElement>(null);
  function importChosen({ currentTarget: input }: { currentTarget: HTMLInputElement }): void {
    const zip = input.files?.[0];
    if (zip) tab.runUserAction(async () => tab.importSite(await readSite(zip).finally(() => (input.value = ''))));
  }
  return (
    <section class="sites" aria-label="Sites">
      <h2>Sites</h2>
      <ul>
        {sites.map((site) => (
          <SiteRow key={site.id} tab={tab} site={site} isHere={site.id === showing} />
        ))}
      </ul>
      <div class="buttons">
        <NewSiteButton tab={tab} label="New site" />
        <IconButton icon="import" label="Import zip" showLabel onClick={() => picker.current?.click()} />
        <input ref={picker} type="file" accept=".zip,application/zip" hidden onChange={importChosen} />
      </div>
    </section>
  );
}

export function NewSiteButton({ tab, label }: { tab: PlaygroundTab; label: string }): JSX.Element {
  // Downloading a release may take a while, and a second press meanwhile must not make a second site.
  const isBusy = useRef(false);
  function create(): void {
    if (isBusy.current) return;
    isBusy.current = true;
    tab.runUserAction(() => tab.createSite().finally(() => (isBusy.current = false)));
  }
  return <IconButton icon="add" label={label} showLabel onClick={create} />;
}

function SiteRow({ tab, site, isHere }: { tab: PlaygroundTab; site: SiteSummary; isHere: boolean }): JSX.Element {
  const [mode, setMode] = useState<'idle' | 'renaming' | 'deleting'>('idle');
  const { id, name, isSaved, hasWork } = site;
  const idle = (): void => setMode('idle');
  function act(work: (opened: RunningSite) => Promise<unknown>): void {
    idle();
    tab.runUserAction(async () => work(await tab.sites.open(id)));
  }

  if (mode === 'renaming') {
    const rename = (event: Event & { currentTarget: HTMLFormElement }): void => {
      event.preventDefault();
      const typed = `${new FormData(event.currentTarget).get('name')}`;
      act((opened) => opened.rename(parseSiteName(typed)));
    };
    return (
      <li>
        <form class="asking" onSubmit={rename} onKeyDown={({ key }) => key === 'Escape' && idle()}>
          <input name="name" aria-label="Name" defaultValue={name} maxLength={MAX_SITE_NAME_LENGTH} ref={takeFocus} />
          <button type="submit">Rename</button>
        </form>
      </li>
    );
  }
  if (mode === 'deleting') {
    return (
      <li class="asking">
        <span>Delete “{name}” for good?</span>
        <button type="button" class="danger" onClick={() => act((opened) => opened.delete())}>
          Delete
        </button>
        <button type="button" onClick={idle} ref={takeFocus}>
          Keep
        </button>
      </li>
    );
  }
  return (
    <li class={isHere ? 'site here' : 'site'}>
      <button
        type="button"
        class="name"
        aria-current={isHere}
        onClick={() => tab.runUserAction(() => tab.viewer.visit(id))}
      >
        <b>{name}</b>
        <small class={isSaved ? '' : 'temporary'}>
          {isSaved ? 'Saved' : `Temporary${hasWork ? ', with changes' : ''}`}
        </small>
      </button>
      {!isSaved && <IconButton icon="save" label={`Save ${name}`} onClick={() => act((opened) => opened.save())} />}
      <IconButton icon="rename" label={`Rename ${name}`} onClick={() => setMode('renaming')} />
      <IconButton icon="export" label={`Export ${name}`} onClick={() => act((opened) => exportZip(opened, name))} />
      <IconButton icon="delete" label={`Delete ${name}`} onClick={() => setMode('deleting')} />
    </li>
  );
}

async function readSite(zip: File): Promise<SiteArchive> {
  const entries = readNormalizedZip(new Uint8Array(await zip.arrayBuffer()));
  const kind = findAddonInZip(entries, zip.name)?.addon.kind;
  if (kind) throw new Error(`That is a ${kind}, and no site. Upload it in wp-admin, where ${kind}s are added.`);
  return requireSiteInZip(entries);
}

function takeFocus(element: HTMLElement | null): void {
  element?.focus();
  if (element instanceof HTMLInputElement) element.select();
}

async function exportZip(site: RunningSite, name: string): Promise<void> {
  const href = URL.createObjectURL(new Blob([await site.export(undefined)], { type: 'application/zip' }));
  Object.assign(document.createElement('a'), { href, download: `${name}.zip` }).click();
  setTimeout(() => URL.revokeObjectURL(href), DOWNLOAD_START_MS);
}
