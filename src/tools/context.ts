// What the functions of a tool's definition are given besides the input.
import type { Automation } from '../core/automation.js';
import { PagewireError } from '../core/errors.js';
import type { Page } from '../core/page.js';
import type { Progress } from '../core/progress.js';
import type { ClientCallOptions, ClientSession, PageMemory } from '../hub/clients/client-session.js';
import type { Hub } from '../hub/hub.js';

/** What a definition's `check` and `displayInput` get, before the call runs. */
export interface CallContext {
  hub: Hub;
  /** The client that makes the call. */
  session: ClientSession;
  /** The tab that the call is for. For a tool of the scope `hub`, a placeholder with the id 0. */
  page: Page;
  /** The indexes of the steps that turned out to type no password. It fills as they run, and the log shows their text. */
  publicSteps: Set<number>;
  /** What the front passed with the call. */
  options: ClientCallOptions;
}

/** What the handler of a tool of the scope `hub` gets. */
export interface ToolContext extends CallContext {
  /** The call's abort signal, deadline, permissions and notes. */
  progress: Progress;
}

/** What the handler of a tool of the scope `tab` gets, while it has the tab to itself. */
export interface TabContext extends ToolContext {
  /** Reads the tab and acts in it. Get an optional function of it with `requireAutomation`. */
  automation: Automation;
  /** What this client has been shown of the tab. */
  memory: PageMemory;
}

/** The error for a tab whose connection carries its tools, and no way to read it or act in it. */
export function noPageAccessError(page: Page): PagewireError {
  const fix =
    page.kind === 'extension'
      ? 'The user can give the extension page access: run "pagewire extension --page-access", and reload it'
      : 'Page access needs a browser that pagewire launched or attached to with --cdp: open the address with webmcp_open_page';
  return new PagewireError(
    'unavailable',
    `Page ${page.id} is connected in a way that carries only its own tools. ${fix}.`,
  );
}

/** An optional function of the tab's automation, such as `navigate`. Throws where the tab's connection lacks it. */
export function requireAutomation<Part extends keyof Automation>(
  { automation, page }: TabContext,
  part: Part,
): NonNullable<Automation[Part]> {
  const given = automation[part];
  if (given) return given;
  const fix = 'It needs a browser that pagewire launched or attached to with --cdp';
  throw new PagewireError('unavailable', `Page ${page.id} is connected in a way that can't do this. ${fix}.`);
}
