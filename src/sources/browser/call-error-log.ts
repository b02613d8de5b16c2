import { type CallError, MAX_CALL_ERRORS } from '../../core/call-errors.js';
import { MAX_CONSOLE_TEXT } from '../../core/console-buffer.js';
import type { CdpFrame } from '../../drivers/cdp/frame.js';
import { copyPrefix } from '../../util/text.js';

/** The latest errors that the documents of one tab have reported. */
export class CallErrorLog {
  #errors: CallError[] = [];

  /** The page can forge what it reports. */
  add(frame: CdpFrame, claimed: unknown): void {
    for (const { ageMs, isUncaught, text: given } of Array.isArray(claimed)
      ? claimed.slice(-MAX_CALL_ERRORS).map(Object)
      : []) {
      if (typeof given !== 'string' || typeof ageMs !== 'number') continue;
      const text = copyPrefix(given, MAX_CONSOLE_TEXT);
      this.#errors.push({
        frame: frame.facts,
        at: performance.now() - Math.max(ageMs, 0),
        isUncaught: Boolean(isUncaught),
        text,
        async withOriginalPositions() {
          const { withOriginalPositions } = await import('../../drivers/cdp/source-maps/original-positions.js');
          return (await withOriginalPositions(frame, [text]))[0] ?? text;
        },
      });
    }
    this.#errors = this.#errors.sort((a, b) => a.at - b.at).slice(-MAX_CALL_ERRORS);
  }

  take(since: number): CallError[] {
    const taken = this.#errors.filter(({ at }) => at >= since);
    this.#errors = this.#errors.filter(({ at }) => at < since);
    return taken;
  }
}
