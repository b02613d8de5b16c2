import { MAX_POP_UPS_PER_PAGE } from '../../core/limits.js';

/** Which tabs stem from the same one, through any number of pop-ups. */
export class PopUps {
  readonly #ancestors = new Map<string, string>();

  /** Gives the new tab's whole family if that has grown past the limit, and else nothing. */
  add(targetId: string, openerId = ''): string[] {
    const ancestor = this.#ancestors.get(openerId) ?? targetId;
    this.#ancestors.set(targetId, ancestor);
    const family = [...this.#ancestors].flatMap(([member, its]) => (its === ancestor ? member : []));
    return family.length > MAX_POP_UPS_PER_PAGE + 1 ? family : [];
  }

  remove(targetId: string): void {
    this.#ancestors.delete(targetId);
  }
}
