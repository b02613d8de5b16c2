import type { CdpSession } from './connection.js';

/** Most calls have ended by then, and cost nothing. */
const SLOW_CALL_MS = 100;
/** How long after the pretence the page may still report it. */
const ECHO_MS = 500;
/** A page that loses the focus closes its menus, which an agent needs to find open after a turn of its model. */
const KEEP_MS = 120_000;

/** A tab behind others draws no frames, so a tool that waits for one would hang. This has it act as if in front. */
export class FocusEmulation {
  readonly #session: CdpSession;
  #calls = 0;
  #screencasts = 0;
  readonly #timer = setTimeout(() => this.#calls && this.#switch(true), SLOW_CALL_MS).unref();
  #kept: NodeJS.Timeout | undefined;
  #isOn = false;
  #emulatedUntil = 0;

  constructor(session: CdpSession) {
    this.#session = session;
  }

  /** Whether a report that the tab is in front may come from this, and not from the person. */
  get isEmulated(): boolean {
    return performance.now() < this.#emulatedUntil;
  }

  /** Call this as a call begins, and the returned function as it ends. */
  hold(): () => void {
    if (!this.#calls++) this.#timer.refresh();
    return () => {
      if (--this.#calls) return;
      if (this.#isOn) this.#switch(false);
    };
  }

  /** Takes effect at once, as input needs, and lasts a while. */
  keep(): void {
    if (this.#kept) return void this.#kept.refresh();
    if (!this.#isOn) this.#switch(true);
    const release = this.hold();
    this.#kept = setTimeout(() => {
      this.#kept = undefined;
      release();
    }, KEEP_MS).unref();
  }

  /** Unless it is filmed, a tab behind others draws once a second, and gives no picture. Returns the function that stops. */
  startScreencast(): () => void {
    if (!this.#screencasts++) void this.#session.sendMayFail('Page.startScreencast', { maxWidth: 1, maxHeight: 1 });
    return () => void (--this.#screencasts || this.#session.sendMayFail('Page.stopScreencast'));
  }

  #switch(enabled: boolean): void {
    this.#isOn = enabled;
    this.#emulatedUntil = enabled ? Infinity : performance.now() + ECHO_MS;
    void this.#session.sendMayFail('Emulation.setFocusEmulationEnabled', { enabled });
  }
}
