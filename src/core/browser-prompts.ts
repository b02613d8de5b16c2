// What a page can have the browser show outside the page, as the watcher in the page reports it.

/** What a page may ask the browser for, in the words of a note. */
export const PERMISSION_NAMES = {
  geolocation: 'the location',
  notifications: 'notifications',
  camera: 'the camera',
  microphone: 'the microphone',
  'clipboard-read': 'the content of the clipboard',
} as const;
export type BrowserPermission = keyof typeof PERMISSION_NAMES;

/** What a page may have the person choose in a dialog of the browser, in the words of a note. */
export const CHOOSER_NAMES = {
  'open-file': 'a file to open',
  'save-file': 'a place to save a file',
  folder: 'a folder',
  passkey: 'a passkey or security key',
  screen: 'a screen to share',
  device: 'a device to connect to',
} as const;
export type BrowserChooser = keyof typeof CHOOSER_NAMES;

/** Whether it is one of the system's file dialogs, which an agent's action never shows. */
export function isFileChooser(chooser: string): boolean {
  return ['open-file', 'save-file', 'folder'].includes(chooser);
}

/** The schemes that the browser handles itself. */
const BROWSER_SCHEME = /^(https?|about|blob|data|file|filesystem|javascript|view-source|wss?|devtools|chrome(-\w+)?):$/;

/** The scheme of an address that belongs to another application, such as `mailto:`. Nothing for any other text. */
export function externalSchemeOf(url: string): `${string}:` | undefined {
  const scheme = /^[a-z][a-z\d+.-]{0,39}:/.exec(url)?.[0];
  return scheme && !BROWSER_SCHEME.test(scheme) ? (scheme as `${string}:`) : undefined;
}

/** One request of a page. A permission is `blocked` if the browser refuses it without a question. A scheme stands for a link to another application. */
export type BrowserPrompt =
  'print' | BrowserPermission | `blocked ${BrowserPermission}` | BrowserChooser | `${string}:`;

/** The watcher of one document and its same-origin frames. It stops by itself soon after the last `take` has ended. */
export interface BrowserPromptWatcher {
  /** The requests since the last call, separated by commas. It waits a few seconds for the first, and throws after `stop`. */
  take(): Promise<string>;
  /** Says whose the clicks and keys are from here on. What follows from the person's own is left alone. */
  setAgentsInput(isAgents: boolean): void;
  /** Restores the page's functions. */
  stop(): void;
}
