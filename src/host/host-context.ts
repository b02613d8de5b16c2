import type { InjectedUserScript } from '../core/site-tools.js';
import type { ModelSettings } from '../fronts/model/proxy.js';
import type { Hub } from '../hub/hub.js';
import type { PolicyOptions } from '../hub/policy.js';
import type { ExtensionSource } from '../sources/extension/source.js';
import type { PagewireOptions } from './options.js';

/** The options of `createHost`: those of `createPagewire`, and some that only the command line sets. */
export interface HostOptions extends PagewireOptions {
  /** Addresses that the user named, to open at the start. A failure to open one is only a warning. */
  pages?: readonly string[];
  inject?: readonly InjectedUserScript[];
  /** Has pages report the tools that they failed to register, for findings. */
  diagnoses?: boolean;
  /** Also detects in an attached browser the tools that it refuses to register. */
  watchRefusals?: boolean;
  /** Tabs that pagewire opens keep their uncaught exceptions. */
  watchExceptions?: boolean;
  /** A model to serve at /model, and the sites that may use it besides those of `pages`. */
  model?: ModelSettings & { origins?: readonly string[] };
  /** The --confirm mode where the policy sets none. Unlike a mode in the policy, it does not turn page access off. */
  usualConfirm?: PolicyOptions['confirm'];
  /** Serves MCP on stdin and stdout, and calls this when the client has gone. */
  stdio?(cause: string): void;
}

/** What a host gives to each optional part that it starts, such as the relay, the server or the playground. */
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
