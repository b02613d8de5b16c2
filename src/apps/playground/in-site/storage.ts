// All sites share one origin, and so its storage. Each gets a namespace of its own, under a prefix that it never sees.
import { siteScopeOf } from '../../../protocol/playground/paths.js';
import { storagePrefixOf } from './shared.js';

/** Confines this document's Web Storage, IndexedDB and cookies to its site's namespace. */
export function isolateSiteStorage(siteId: string): void {
  const prefix = storagePrefixOf(siteId);
  const views = new Map<Storage | null, Storage>();
  for (const name of ['localStorage', 'sessionStorage'] as const) {
    const view = createPrefixedStorage(window[name], prefix);
    views.set(window[name], view);
    Object.defineProperty(window, name, { get: () => view });
  }
  addEventListener(
    'storage',
    (event) => {
      if (!event.isTrusted) return;
      if (!event.key?.startsWith(prefix)) return event.stopImmediatePropagation();
      const [key, storageArea] = [event.key.slice(prefix.length), views.get(event.storageArea)];
      Object.defineProperties(event, { key: { value: key }, storageArea: { value: storageArea } });
    },
    true,
  );
  prefixDatabaseNames(prefix);
  scopeCookiePaths(siteScopeOf(siteId));
}

/** A `Storage` that shows only the items of `whole` whose keys begin with `prefix`, without that prefix. */
export function createPrefixedStorage(whole: Storage, prefix: string): Storage {
  const keys = (): string[] =>
    Object.keys(whole).flatMap((key) => (key.startsWith(prefix) ? key.slice(prefix.length) : []));
  const methods = {
    get length(): number {
      return keys().length;
    },
    key: (index: number) => keys()[index] ?? null,
    getItem: (key: string) => whole.getItem(prefix + key),
    setItem: (key: string, value: string) => whole.setItem(prefix + key, value),
    removeItem: (key: string) => whole.removeItem(prefix + key),
    clear: () => void keys().map(methods.removeItem),
  };
  const itemOf = (key: string | symbol): string | undefined =>
    typeof key === 'string' ? (methods.getItem(key) ?? undefined) : undefined;
  // Items are properties too, as in `localStorage.theme`.
  return new Proxy(Object.create(Object.getPrototypeOf(whole)), {
    get: (blank, key) =>
      Object.hasOwn(methods, key) ? Reflect.get(methods, key) : key in blank ? blank[key] : itemOf(key),
    set(_, key, value) {
      methods.setItem(String(key), value);
      return true;
    },
    deleteProperty(_, key) {
      methods.removeItem(String(key));
      return true;
    },
    has: (blank, key) => key in blank || itemOf(key) !== undefined,
    ownKeys: keys,
    getOwnPropertyDescriptor(_, key) {
      const value = itemOf(key);
      return value === undefined ? undefined : { value, writable: true, enumerable: true, configurable: true };
    },
  });
}

function prefixDatabaseNames(prefix: string): void {
  const { open, deleteDatabase, databases } = IDBFactory.prototype;
  Object.assign(indexedDB, {
    open: (name: string, version?: number) => open.call(indexedDB, prefix + name, version),
    deleteDatabase: (name: string) => deleteDatabase.call(indexedDB, prefix + name),
    databases: async () =>
      (await databases.call(indexedDB)).flatMap(({ name, version }) =>
        name?.startsWith(prefix) ? { name: name.slice(prefix.length), version } : [],
      ),
  });
  const { get } = Object.getOwnPropertyDescriptor(IDBDatabase.prototype, 'name') ?? {};
  Object.defineProperty(IDBDatabase.prototype, 'name', {
    get(): string {
      return get?.call(this).replace(prefix, '');
    },
  });
}

/** Prefixes the `path` of each cookie that a script sets, so that a cookie for `/` reaches only this site. */
function scopeCookiePaths(scope: string): void {
  const { get, set } = Object.getOwnPropertyDescriptor(Document.prototype, 'cookie') ?? {};
  const withinScope = (whole: string, lead: string, path: string): string =>
    path.startsWith(scope) ? whole : lead + scope + path;
  Object.defineProperty(Document.prototype, 'cookie', {
    get,
    set(text: string) {
      set?.call(this, `${text}`.replace(/(;\s*path\s*=\s*)(\/[^;]*)/gi, withinScope));
    },
  });
}
