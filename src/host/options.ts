import type { PendingApproval } from '../core/approval.js';
import type { PolicyOptions } from '../hub/policy.js';

/** The options of the relay, to which the user's own tabs connect. */
export interface RelayOptions {
  /** The sites whose tabs may connect. */
  origins?: readonly string[];
}

/** The options of the playground, which runs WordPress in the browser. */
export interface PlaygroundOptions {
  /** "latest", "packaged", a version, or the path or URL of a release's zip. By default the latest that can be had. */
  wordpress?: string;
  /** Such as "8.3". */
  php?: string;
  /** The folders of plugins and themes that new sites follow. */
  mounts?: readonly string[];
  /** The folder that agents may export to and import from. */
  exports?: string;
  /** The path of a Blueprint to run in each new site. */
  blueprint?: string;
  /** False leaves it to the person to open a tab. */
  open?: boolean;
}

/** The options of the HTTP server, which has MCP, REST and the inspector. */
export interface ServeOptions {
  host?: string;
  allowedHosts?: readonly string[];
  /** The bearer token of agents. By default it is random. */
  token?: string;
  /** Whoever has the token may add custom tools over REST, and with them use the whole browser. */
  allowCustomTools?: boolean;
}

/** A call that waits for a person's approval, as the option `approve` gets it. */
export interface PendingCall extends Omit<PendingApproval, 'id' | 'caller'> {
  /** Aborts when the caller has left. */
  signal: AbortSignal;
}

/** The options of `createPagewire`. Each means what the command's flag of that name does. */
export interface PagewireOptions {
  headless?: boolean;
  browser?: string;
  browserArgs?: readonly string[];
  profile?: string;
  downloads?: string;
  ignoreHttpsErrors?: boolean;
  cdp?: readonly string[];
  cdpHeaders?: Record<string, string>;
  legacyAlias?: boolean;
  /** The folder of saved tools, and of custom tools in Kernel's format. */
  siteTools?: string;
  timeoutMs?: number;
  navigationTimeoutMs?: number;
  policy?: PolicyOptions;
  /** Asks a person about a call that the policy holds back, a dialog or a form, where its caller can't. Anything but `true` is a no. */
  approve?(call: PendingCall): boolean | Promise<boolean>;
  /** Takes tools from the user's own tabs. */
  relay?: RelayOptions;
  /** Takes the allowed tabs of the browser that has the paired extension, and opens pages there. */
  extension?: boolean;
  /** Adds the in-browser WordPress. */
  playground?: PlaygroundOptions;
  /** Serves MCP, REST and the inspector over HTTP. */
  serve?: ServeOptions;
  /** The port that the relay, the extension, the playground and the server share. 0 picks a free one. */
  port?: number;
  directTools?: boolean;
  /** Gets the warnings that the command would print on stderr. */
  warn?(message: string): void;
}

/** The URLs, the port and the token of the servers that a pagewire has started. */
export interface Addresses {
  /** With `serve`: the base URL, the agents' token, and the inspector's link, whose token may approve calls. */
  url?: string;
  token?: string;
  inspectorUrl?: string;
  relayPort?: number;
  playgroundUrl?: string;
}
