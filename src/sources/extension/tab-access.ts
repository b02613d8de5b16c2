import type { Access, Reach } from '../../core/access.js';
import type { Activity } from '../../core/activity.js';
import { webOriginOf } from '../../core/origin.js';
import type { Page, PageDirectory } from '../../core/page.js';
import type { Outcome } from '../../core/tool.js';
import type { Choices } from '../../wire/link.js';
import { BorrowedTab } from '../cdp/borrowed.js';
import type { Link } from './link.js';

/** What a tab needs of its browser. */
export interface Home {
  directory: PageDirectory;
  choices(): Choices;
  /** Waits a while for one that has broken. */
  link(): Promise<Link>;
}

/** Page access in one tab, over the extension's debugger. Nothing is attached before the first call. */
export class TabAccess {
  readonly #home: Home;
  readonly #page: Page;
  readonly #tabId: number;
  #loan: { link: Link; channel: number; tab: BorrowedTab } | undefined;

  constructor(home: Home, page: Page, tabId: number) {
    this.#home = home;
    this.#page = page;
    this.#tabId = tabId;
  }

  get isAttached(): boolean {
    return Boolean(this.#loan?.tab.isAlive);
  }

  /** The tab's requests, where they can be seen. Nothing while a dialog holds it up. */
  activity(since: number): Pick<Activity, 'traffic'> | undefined {
    return this.isAttached ? this.#loan?.tab.activity(since) : {};
  }

  async run(reach: Reach, work: (access: Access) => Promise<Outcome>): Promise<Outcome> {
    const { directory, choices } = this.#home;
    const link = await this.#home.link();
    const { channel, targetId } = await link.ask('borrow', [this.#tabId, reach.acts]);
    try {
      if (this.#loan?.link !== link || this.#loan.channel !== channel) {
        const tab = new BorrowedTab(link.channels.open(channel), targetId, this.#page, directory);
        this.#loan = { link, channel, tab };
      }
      const allows = (url: string): boolean =>
        choices().sites.includes(webOriginOf(url)) && reach.allows?.(url) !== false;
      const allowedBy = `${reach.allows ? '--allow-site or ' : ''}the pagewire extension`;
      return await this.#loan.tab.access({ ...reach, allows, allowedBy }, work);
    } finally {
      link.ask('giveBack', [this.#tabId]).catch(() => {});
    }
  }
}
