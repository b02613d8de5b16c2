import type { CdpSession } from './connection.js';

/** How long a call runs before focus is emulated for it. Most have ended by then, and so send no command. */
const SLOW_CALL_MS = 100;
/** How long after the emulation has ended the page may still report that it has the focus. */
const ECHO_MS = 500;
/** How long focus stays after input. A page that loses it closes its menus, which an agent needs open on its next turn. */
const KEEP_MS = 120_000;

/** Makes a background tab behave as if it had the focus. Otherwise it gets no animation frames, and a tool that waits for one hangs. */
export class FocusEmulation {
  readonly #session: CdpSession;
  #calls = 0;
  #renderingCalls = 0;
  #isInFront = false;
  #hasScreencast = false;
  readonly #timer = setTimeout(() => this.#calls && this.#switch(true), SLOW_CALL_MS).unref();
  #kept: NodeJS.Timeout | undefined;
  #isOn = false;
  #emulatedUntil = 0;

  constructor(session: CdpSession) {
    this.#session = session;
  }

  /** Whether a report that the tab is in front may come from the emulation, and not from the person. */
  get isEmulated(): boolean {
    return performance.now() < this.#emulatedUntil;
  }

  /** Emulates focus for a call that turns out to be slow, until the returned function is called. */
  hold(): () => void {
    if (!this.#calls++) this.#timer.refresh();
    return () => {
      if (--this.#calls) return;
      if (this.#isOn) this.#switch(false);
    };
  }

  /** Emulates focus at once, as input needs, and for `KEEP_MS` from now. */
  keep(): void {
    if (this.#kept) return void this.#kept.refresh();
    if (!this.#isOn) this.#switch(true);
    const release = this.hold();
    this.#kept = setTimeout(() => {
      this.#kept = undefined;
      release();
    }, KEEP_MS).unref();
  }

  /** Keeps the tab drawing every frame, until the returned function is called. */
  keepRendering(): () => void {
    this.#renderingCalls++;
    this.#updateScreencast();
    return () => {
      this.#renderingCalls--;
      this.#updateScreencast();
    };
  }

  /** Says whether the tab is known to be the one that its window shows. */
  setInFront(isInFront: boolean): void {
    this.#isInFront = isInFront;
    this.#updateScreencast();
  }

  /**
   * Without a screencast, a background tab draws once a second and gives no screenshot. A tab in front gets none, since
   * a screencast copies every frame, which costs more than drawing it.
   */
  #updateScreencast(): void {
    const isWanted = this.#renderingCalls > 0 && !this.#isInFront;
    if (isWanted === this.#hasScreencast) return;
    this.#hasScreencast = isWanted;
    if (isWanted) void this.#session.sendMayFail('Page.startScreencast', { maxWidth: 1, maxHeight: 1 });
    else void this.#session.sendMayFail('Page.stopScreencast');
  }

  #switch(enabled: boolean): void {
    this.#isOn = enabled;
    this.#emulatedUntil = enabled ? Infinity : performance.now() + ECHO_MS;
    void this.#session.sendMayFail('Emulation.setFocusEmulationEnabled', { enabled });
  }
}
