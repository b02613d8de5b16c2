// Drives the script that holds objects of the page's own world (injected/entries/page-objects.ts).
import type { Protocol } from 'devtools-protocol';
import type { PageObjects } from '../../../../core/inspection.js';
import { CALL_METHOD, type InspectedWorld } from './inspected-world.js';

let lastGroup = 0;

/** One document's `PageObjects`, which is injected at first use. The page can break it, so a failed call gives nothing. */
export class PageObjectsHandle {
  readonly #world: InspectedWorld;
  #objectId: Promise<string | undefined> | undefined;

  constructor(world: InspectedWorld) {
    this.#world = world;
  }

  /** Gives the script the root elements of the code editors that it lacks. */
  async addNewEditors(): Promise<void> {
    const { session } = this.#world;
    const nodes = await this.#world.getNodes('takeNewEditors');
    await this.#withGroup(async (objectGroup) => {
      const roots = nodes.map(async ({ backendNodeId }) => ({
        objectId: (await session.sendMayFail('DOM.resolveNode', { backendNodeId, objectGroup }))?.object.objectId,
      }));
      const needsServices = await this.#call('addEditors', await Promise.all(roots));
      if (needsServices === true) await this.#giveInstances('Map', 'findMonacoServices');
    });
  }

  /** Pairs the new custom elements with their `ElementInternals`. Returns whether some that may have any are left. */
  async matchInternals(newTags: string[]): Promise<boolean> {
    const claimed = await this.#call('findInternalsInProperties', [{ value: newTags }]);
    const tags = newTags.filter((tag) => Array.isArray(claimed) && claimed.includes(tag));
    if (!(await this.#world.call('matchInternals', tags))) return false;
    await this.#giveInstances('ElementInternals', 'addInternals');
    return this.#world.call('matchInternals', tags);
  }

  /** Calls a method with every instance of a class. That takes a full garbage collection, so it is the last resort. */
  #giveInstances(className: string, method: keyof PageObjects): Promise<void> {
    const { session } = this.#world;
    return this.#withGroup(async (objectGroup) => {
      const functionDeclaration = `function () { return ${className}.prototype; }`;
      const objectId = await this.#objectId;
      const reply = await session.sendMayFail('Runtime.callFunctionOn', { objectId, functionDeclaration, objectGroup });
      const prototypeObjectId = reply?.result.objectId ?? '';
      const found = await session.sendMayFail('Runtime.queryObjects', { prototypeObjectId, objectGroup });
      if (found) await this.#call(method, [{ objectId: found.objects.objectId }]);
    });
  }

  async #call(method: keyof PageObjects, args: Protocol.Runtime.CallArgument[]): Promise<unknown> {
    this.#objectId ??= this.#inject();
    const reply = await this.#world.session.sendMayFail('Runtime.callFunctionOn', {
      objectId: await this.#objectId,
      functionDeclaration: CALL_METHOD,
      arguments: [{ value: method }, ...args],
      returnByValue: true,
      silent: true,
    });
    return reply?.result.value;
  }

  async #inject(): Promise<string | undefined> {
    const { session } = this.#world;
    const [channel] = await this.#world.getNodes('mainWorldChannel');
    const resolved = await session.sendMayFail('DOM.resolveNode', { backendNodeId: channel?.backendNodeId });
    const reply = await session.sendMayFail('Runtime.callFunctionOn', {
      objectId: resolved?.object.objectId,
      functionDeclaration: this.#world.pageObjectsSource(),
      silent: true,
    });
    return reply?.exceptionDetails ? undefined : reply?.result.objectId;
  }

  #withGroup(use: (objectGroup: string) => Promise<void>): Promise<void> {
    const objectGroup = `pagewire-page-objects-${++lastGroup}`;
    return use(objectGroup).finally(
      () => void this.#world.session.sendMayFail('Runtime.releaseObjectGroup', { objectGroup }),
    );
  }
}
