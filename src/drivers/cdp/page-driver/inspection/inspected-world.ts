import type { InspectedScript } from '../../../../core/inspection.js';
import type { CdpSession } from '../../connection.js';

/** A node in CDP's deep serialization, which also reports a user-agent shadow root as `closed`. */
export interface SerializedNode {
  backendNodeId: number;
  shadowRoot?: { value?: { backendNodeId: number; mode: string } } | null;
}

/** The calls that an inspection makes to one document's injected script. Nodes go by their `backendNodeId`. */
export interface InspectedWorld {
  readonly session: CdpSession;
  /** A function that starts the script in the page's own world, when called on the node of `mainWorldChannel`. */
  pageObjectsSource(): string;
  call<Method extends keyof InspectedScript>(
    method: Method,
    ...args: Parameters<InspectedScript[Method]>
  ): Promise<ReturnType<InspectedScript[Method]>>;
  /** Calls a method that returns nodes. However many there are, this is one command. */
  getNodes<Method extends keyof InspectedScript>(
    method: Method,
    ...args: Parameters<InspectedScript[Method]>
  ): Promise<SerializedNode[]>;
  /** Calls a method that takes nodes. Each costs a command. */
  giveNodes(method: 'markClickListeners' | 'addClosedRoots', nodes: number[]): Promise<void>;
}

/** The function with which `Runtime.callFunctionOn` calls an object's method by its name. */
export const CALL_METHOD = 'function (method, ...args) { return this[method](...args); }';
