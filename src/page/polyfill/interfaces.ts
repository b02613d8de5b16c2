// The WebMCP draft's global classes. They are created on demand, because a server that imports the library may lack
// their base classes.
import type { Untyped } from '../../injected/registry/dialects.js';
import { markToolsPending } from '../../injected/registry/wait-for-tools.js';
import { assertDocumentActive, type CallableTool, jsonClone, type OwnerDocument } from './common.js';

/**
 * An entry of the polyfill's `getTools()`. Its fields, including `window`, are own properties, so that a copy can be
 * executed too.
 */
export class ModelContextTool {
  declare readonly name: string;
  declare readonly window: Window;
  readonly #owner: OwnerDocument;

  constructor({ entry, owner }: CallableTool) {
    const { name, title, description, inputSchema, outputSchema, annotations } = entry;
    const { window, origin } = owner;
    this.#owner = owner;
    Object.assign(this, jsonClone({ name, title, description, inputSchema, outputSchema, annotations }), {
      origin,
      window,
    });
  }

  get source(): Window | null {
    return this.#owner.isGone() ? null : this.#owner.window;
  }
}

/** The polyfill's `waitForToolsUntil`. It delays only external agents: `getTools()` does not wait. */
export function waitForToolsUntil(promise: unknown): void {
  assertDocumentActive();
  markToolsPending(promise);
}

function toolEventClass(): new (type: string) => Event {
  return class extends Event {
    readonly toolName: string;

    constructor(type: string, init?: EventInit & { toolName?: string }) {
      super(type, init);
      this.toolName = `${init?.toolName ?? ''}`;
    }
  };
}

/**
 * Defines the WebMCP classes as globals, each unless its name is taken. Returns the single `ModelContext`, which has
 * `members`.
 */
export function defineWebMcpClasses(members: object): EventTarget {
  class ModelContext extends EventTarget {
    constructor() {
      super();
      throw new TypeError('Use document.modelContext.');
    }
  }
  Object.assign(ModelContext.prototype, members);
  Object.assign(ModelContextTool.prototype, { inputSchema: null, outputSchema: null, annotations: null });
  const classes = {
    ModelContext,
    Tool: ModelContextTool,
    ToolActivatedEvent: toolEventClass(),
    ToolCancelEvent: toolEventClass(),
  };
  for (const [name, value] of Object.entries<Untyped>(classes)) {
    Object.defineProperty(value, 'name', { value: name });
    Object.defineProperty(value.prototype, Symbol.toStringTag, { value: name });
    if (!(name in window)) Object.defineProperty(window, name, { value, configurable: true, writable: true });
  }
  return Reflect.construct(EventTarget, [], ModelContext);
}
