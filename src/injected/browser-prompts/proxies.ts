// The browser tells a debugger nothing of its print dialog, its permission prompts or its choosers. So the functions
// that open them are proxied.
import {
  type BrowserChooser,
  type BrowserPermission,
  type BrowserPrompt,
  externalSchemeOf,
  isFileChooser,
} from '../../core/browser-prompts.js';
import { attempt, ignore } from '../../util/ignore.js';
import type { Untyped } from '../registry/dialects.js';
import { proxyMethod } from '../registry/proxy-method.js';

export interface ProxyOptions {
  /** While this is false, every proxy only passes its calls on. */
  isActive(): boolean;
  /** Nobody could answer a chooser, which would stay open unseen. */
  isUnattended: boolean;
  report(prompt: BrowserPrompt): void;
  /** Takes what `open` returns. */
  onPopUp?(opened: unknown): void;
}

type Wrapper = (call: () => Untyped, args: Untyped[]) => unknown;

/** The methods that need a permission, and which they need for these arguments. */
const PERMISSIONS: Record<string, (options: Untyped) => (BrowserPermission | undefined)[]> = {
  'Geolocation.prototype.getCurrentPosition': () => ['geolocation'],
  'Geolocation.prototype.watchPosition': () => ['geolocation'],
  'Notification.requestPermission': () => ['notifications'],
  'MediaDevices.prototype.getUserMedia': (wanted) => [wanted?.video && 'camera', wanted?.audio && 'microphone'],
  'Clipboard.prototype.read': () => ['clipboard-read'],
  'Clipboard.prototype.readText': () => ['clipboard-read'],
};

/** The methods that open a chooser, each with the error that it gives when the person cancels. */
const CHOOSERS: Record<string, [chooser: BrowserChooser, canceled: string]> = {
  showOpenFilePicker: ['open-file', 'AbortError'],
  showSaveFilePicker: ['save-file', 'AbortError'],
  showDirectoryPicker: ['folder', 'AbortError'],
  'CredentialsContainer.prototype.get': ['passkey', 'NotAllowedError'],
  'CredentialsContainer.prototype.create': ['passkey', 'NotAllowedError'],
  'MediaDevices.prototype.getDisplayMedia': ['screen', 'NotAllowedError'],
  'Bluetooth.prototype.requestDevice': ['device', 'NotFoundError'],
  'Serial.prototype.requestPort': ['device', 'NotFoundError'],
  'USB.prototype.requestDevice': ['device', 'NotFoundError'],
};

/** Proxies the functions of one window that make the browser show something outside the page. Returns the function that restores them. */
export function proxyBrowserPrompts(
  view: Untyped,
  { isActive, isUnattended, report, onPopUp }: ProxyOptions,
): () => void {
  const restores: (() => unknown)[] = [];
  function wrap(path: string, wrapper: Wrapper): void {
    const names = path.split('.');
    const method = names.pop() as string;
    const owner = attempt(() => names.reduce((holder, name) => holder?.[name], view));
    const restore = proxyMethod(owner, method, (original, self, args) => {
      const call = (): unknown => Reflect.apply(original, self, args);
      return isActive() ? wrapper(call, args) : call();
    });
    restores.push(restore);
  }

  const print = createSilentPrint(view, () => report('print'));
  // Many pages have a `function print()` of their own.
  if (isBrowsersPrint(view.print)) wrap('print', print);
  wrap('Document.prototype.execCommand', (call, [command]) => {
    if (typeof command !== 'string' || command.toLowerCase() !== 'print') return call();
    print();
    return true;
  });

  for (const [path, permissionsFor] of Object.entries(PERMISSIONS))
    wrap(path, (call, [options]) => {
      for (const name of permissionsFor(options))
        if (name) void reportUnlessGranted(view, name, report).catch(ignore());
      return call();
    });

  for (const [path, [chooser, canceled]] of Object.entries(CHOOSERS))
    wrap(path, (call, [options]) => {
      // A conditional request only offers passkeys in a field's autofill. The other choosers need a click or a key.
      const opens =
        chooser === 'passkey'
          ? options?.publicKey && options.mediation !== 'conditional'
          : view.navigator.userActivation.isActive;
      if (!opens) return call();
      report(chooser);
      if (!isUnattended && !isFileChooser(chooser)) return call();
      return view.Promise.reject(new view.DOMException('The request was canceled.', canceled));
    });

  // A page prints a part of itself by opening a pop-up, and calling its `print` in the same task.
  wrap('open', (call) => {
    const opened = call();
    onPopUp?.(opened);
    return opened;
  });

  // The browser's question whether to open another application keeps all input from the tab, even after a reload.
  function cancelExternalLink(event: Untyped): void {
    const scheme = isActive() && externalSchemeOf(event.destination.url);
    if (!scheme) return;
    event.preventDefault();
    report(scheme);
  }
  if (isUnattended) {
    // A page's own `var navigation` hides the browser's.
    const navigation = view.navigation instanceof view.EventTarget ? view.navigation : undefined;
    navigation?.addEventListener('navigate', cancelExternalLink);
    restores.push(() => navigation?.removeEventListener('navigate', cancelExternalLink));
  }
  return () => {
    for (const restore of restores) restore();
  };
}

function isBrowsersPrint(print: unknown): boolean {
  return typeof print === 'function' && print.name === 'print' && /\[native code\]\s*\}$/.test(`${print}`);
}

/** A `print()` that fires the events of a dialog which is canceled at once. The real one blocks the page until it is closed. */
function createSilentPrint(view: Untyped, onPrint: () => void): () => void {
  let isPrinting = false;
  function fireEvents(): void {
    for (const type of ['beforeprint', 'afterprint']) view.dispatchEvent(new Event(type));
    isPrinting = false;
  }
  return () => {
    if (isPrinting) return;
    isPrinting = true;
    onPrint();
    // The browser too waits for the document to load, by when the page has added its listeners.
    if (view.document.readyState === 'complete') fireEvents();
    else view.addEventListener('load', () => setTimeout(fireEvents), { once: true });
  };
}

async function reportUnlessGranted(
  view: Untyped,
  name: BrowserPermission,
  report: ProxyOptions['report'],
): Promise<void> {
  const { state } = await view.navigator.permissions.query({ name });
  if (state !== 'granted') report(state === 'denied' ? `blocked ${name}` : name);
}
