import type { PolicyOptions } from '../hub/policy.js';
import type { JsonObject } from '../util/json.js';

export interface RelayOptions {
  /** The sites whose tabs may connect. */
  origins?: readonly string[];
}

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

export interface ServeOptions {
  host?: string;
  allowedHosts?: readonly string[];
  /** The bearer token of agents. By default it is random. */
  token?: string;
  /** Whoever has the token may add custom tools over REST, and with them use the whole browser. */
  allowCustomTools?: boolean;
}

/** A call that waits for a person's yes. */
export interface PendingCall {
  tool: string;
  description: string;
  origin: string;
  input: JsonObject;
  /** A yes also submits the tool's form, which its page left to the person. */
  submits?: boolean;
  /** The call is running, and its page asks this in a dialog. A yes is OK, and a no is Cancel. */
  dialog?: string;
  /** Aborts when the caller has left. */
  signal: AbortSignal;
}

/** Each means what the command's flag of that name does. */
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
  /** The one port of those four; 0 picks a free one. */
  port?: number;
  directTools?: boolean;
  /** Hears what the command would tell its user on stderr. */
  warn?(message: string): void;
}

/** Where the parts that were asked for are to be found. */
export interface Addresses {
  /** With `serve`: the base URL, the agents' token, and the inspector's link, which speaks for a person. */
  url?: string;
  token?: string;
  inspectorUrl?: string;
  relayPort?: number;
  playgroundUrl?: string;
}
