import type { DriverFrame } from '../core/driver-frame.js';
import type { PageEventListeners } from '../core/events-driver.js';
import type { PageDriver } from '../core/page-driver.js';

/** Listens to the events of each browser process that runs a frame of the tab, once for each process. */
export class ProcessObserver {
  readonly #driver: PageDriver;
  readonly #listenersFor: (frame: DriverFrame) => PageEventListeners;
  readonly #stops = new Map<unknown, () => void>();

  /** `listenersFor` is given one frame of each process. */
  constructor(driver: PageDriver, listenersFor: (frame: DriverFrame) => PageEventListeners) {
    this.#driver = driver;
    this.#listenersFor = listenersFor;
  }

  /** Begins to listen to the processes of the frames that the tab has now. */
  includeNewProcesses(): void {
    const { events, frames } = this.#driver;
    if (!events) return;
    for (const frame of frames()) {
      const process = events.processOf(frame);
      if (!this.#stops.has(process)) this.#stops.set(process, events.observe(frame, this.#listenersFor(frame)));
    }
  }

  stop(): void {
    for (const stop of this.#stops.values()) stop();
  }
}
