import type { InjectedUserScript } from '../core/site-tools.js';
import type { ModelSettings } from '../fronts/model/proxy.js';
import type { Hub } from '../hub/hub.js';
import type { PolicyOptions } from '../hub/policy.js';
import type { ExtensionSource } from '../sources/extension/source.js';
import type { PagewireOptions } from './options.js';

/** What only the command sets. */
export interface HostOptions extends PagewireOptions {
  /** Opened at the start, as the user's own wish. One that fails is reported, and the rest goes on. */
  pages?: readonly string[];
  inject?: readonly InjectedUserScript[];
  /** Pages report the tools that never reach a list. */
  diagnoses?: boolean;
  /** Those that the browser refuses are reported in an attached browser too. */
  watchRefusals?: boolean;
  /** Tabs that pagewire opens keep their uncaught exceptions. */
  watchExceptions?: boolean;
  /** A model to serve at /model, and the sites that may use it besides those of `pages`. */
  model?: ModelSettings & { origins?: readonly string[] };
  /** Where the policy does not say when to ask. Unlike that, it leaves the default of page access as it is. */
  usualConfirm?: PolicyOptions['confirm'];
  /** Serves MCP on stdin and stdout, and calls this when the client has gone. */
  stdio?(cause: string): void;
}

/** What the parts that a host starts share. */
export interface HostContext {
  hub: Hub;
  options: HostOptions;
  port: number;
  /** Set before the relay starts, on whose port the extension looks for agents. */
  extension?: ExtensionSource;
  warn(message: string): void;
  /** Clean-ups run in the order in which they were added, or at once if the host has closed. */
  onClose(cleanUp: () => unknown): void;
}
