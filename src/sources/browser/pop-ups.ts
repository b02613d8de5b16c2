/** The open pop-ups that may stem from one tab of a headless browser, whose pop-up blocker is off. */
export const MAX_POP_UPS_PER_PAGE = 20;

/** The note for agents about a pop-up that was closed because of a limit. */
export const POP_UP_REFUSED = `The page tried to open a new tab, and pagewire refused it: the limit of ${MAX_POP_UPS_PER_PAGE} pop-ups from one page, or that of all tabs, is reached. Close some with webmcp_close_page.`;

/** Counts the open pop-ups that stem from each tab, through any number of pop-ups in between. */
export class PopUpLimiter {
  /** `ancestor` may have closed. One that is closing no longer counts, but may still open others. */
  readonly #popUps = new Map<string, { ancestor: string; isClosing?: boolean }>();

  /** Counts a new pop-up. Returns whether it is within the limit. */
  add(targetId: string, openerId: string): boolean {
    const ancestor = this.#popUps.get(openerId)?.ancestor ?? openerId;
    this.#popUps.set(targetId, { ancestor });
    const open = [...this.#popUps.values()].filter((each) => each.ancestor === ancestor && !each.isClosing);
    return open.length <= MAX_POP_UPS_PER_PAGE;
  }

  noteClosing(targetId: string): void {
    const popUp = this.#popUps.get(targetId);
    if (popUp) popUp.isClosing = true;
  }

  remove(targetId: string): void {
    this.#popUps.delete(targetId);
  }
}
