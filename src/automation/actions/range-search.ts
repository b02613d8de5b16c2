// Finds the key presses that take a slider or a spin button to a value. How far a key moves it is learned by pressing it.
import type { RangeState } from '../../core/field-script.js';

/** The key presses that one step spends on a slider or a spin button. */
export const MAX_RANGE_KEYS = 500;
/** A value that is more arrow keys away is first approached with Page Up and Page Down. */
const NEAR_PRESSES = 10;

/** The keys that raise and lower a value. */
type KeyPair = readonly [raise: string, lower: string];
const ARROWS: KeyPair[] = [
  ['ArrowUp', 'ArrowDown'],
  ['ArrowRight', 'ArrowLeft'],
];
const PAGES: KeyPair = ['PageUp', 'PageDown'];

/** How a search ended. `outside` and `unreadable` are known before any key is pressed. */
export type RangeOutcome = 'reached' | 'outside' | 'unreadable' | 'too-far' | 'missed';

/** Moves one widget. `press` presses a key, and gives the widget's state after it. */
export class RangeSearch {
  state: RangeState;
  readonly #press: (key: string) => Promise<RangeState>;
  #presses = 0;

  constructor(state: RangeState, press: (key: string) => Promise<RangeState>) {
    this.state = state;
    this.#press = press;
  }

  /** `value` is a number, or the widget's own words for a value, such as "50%" or "Large". */
  async moveTo(value: string): Promise<RangeOutcome> {
    const { now, min = -Infinity, max = Infinity, text } = this.state;
    const isNamed = (): boolean => this.state.text?.toLowerCase() === value.trim().toLowerCase();
    if (isNamed()) return 'reached';
    const plain = value.trim() ? Number(value) : NaN;
    if (plain >= min && plain <= max && (now !== undefined || text === undefined || numberIn(text) === undefined))
      return this.#approach(plain, (state) => state.now, plain === min ? 'Home' : plain === max ? 'End' : undefined);
    const [wanted, shown] = [numberIn(value), numberIn(text)];
    if (Number.isFinite(plain) && (shown === undefined || (shown === now && shown !== 0))) return 'outside';
    if (wanted !== undefined && shown !== undefined) return this.#approach(wanted, (state) => numberIn(state.text));
    if (text === undefined) return 'unreadable';
    return (await this.#scan(isNamed)) ? 'reached' : 'missed';
  }

  async #approach(
    wanted: number,
    read: (state: RangeState) => number | undefined,
    jumpKey?: string,
  ): Promise<RangeOutcome> {
    const distance = (): number => {
      const left = wanted - (read(this.state) ?? NaN);
      // Widgets add up fractions, with their rounding errors.
      return Math.abs(left) < 1e-9 ? 0 : left;
    };
    /** Presses one key towards the value. Returns by how much that raises it, which is negative for a reversed widget. */
    const step = async ([raise, lower]: KeyPair, size = 1): Promise<number> => {
      const before = distance();
      const raises = before * size > 0;
      await this.#pressKey(raises ? raise : lower);
      return (before - distance()) * (raises ? 1 : -1) || 0;
    };
    /** Repeats a key while that brings the value nearer. */
    const repeat = async (keys: KeyPair, firstSize: number): Promise<void> => {
      for (let size = firstSize; size && Math.abs(distance()) > Math.abs(size) / 2 && this.#hasKeysLeft(); ) {
        const before = Math.abs(distance());
        if (before / Math.abs(size) > MAX_RANGE_KEYS) return;
        size = await step(keys, size);
        if (Math.abs(distance()) >= before) return;
      }
    };
    // An empty spin button gets its first value from any key.
    if (Number.isNaN(distance())) await this.#pressKey('ArrowUp');
    if (distance() && jumpKey) await this.#pressKey(jumpKey);
    if (Number.isNaN(distance())) return 'missed';
    // A reversed widget that is at one of its ends only moves for the opposite key.
    for (const [keys, direction] of [1, -1].flatMap((sign) => ARROWS.map((each) => [each, sign] as const))) {
      if (!distance()) break;
      let size = await step(keys, direction);
      if (!size) continue;
      if (Math.abs(distance() / size) > NEAR_PRESSES) await repeat(PAGES, await step(PAGES));
      await repeat(keys, size);
      // Steps can be uneven, so the last one's size does not rule out the next.
      if (distance() && Math.abs(distance()) <= Math.abs(size) && this.#hasKeysLeft()) {
        const before = Math.abs(distance());
        size = (await step(keys, size)) || size;
        if (Math.abs(distance()) > before) await step(keys, size);
      }
      if (distance())
        return Math.abs(distance() / size) > MAX_RANGE_KEYS || !this.#hasKeysLeft() ? 'too-far' : 'missed';
    }
    return distance() ? 'missed' : 'reached';
  }

  /** Tries each value in turn, upwards and then downwards. Returns whether one was the right one. */
  async #scan(isRight: () => boolean): Promise<boolean> {
    const start = this.state.text;
    const walk = async (key: string, isDone: () => boolean): Promise<void> => {
      for (const seen = new Set<unknown>(); !isDone() && !seen.has(this.state.text) && this.#hasKeysLeft(); ) {
        seen.add(this.state.text);
        await this.#pressKey(key);
      }
    };
    for (const [raise, lower] of ARROWS) {
      await walk(raise, isRight);
      const top = this.state.text;
      await walk(lower, isRight);
      if (isRight()) return true;
      if (top === start && this.state.text === start) continue;
      await walk(raise, () => this.state.text === start);
      break;
    }
    return false;
  }

  #hasKeysLeft(): boolean {
    return this.#presses < MAX_RANGE_KEYS;
  }

  async #pressKey(key: string): Promise<void> {
    if (!this.#hasKeysLeft()) return;
    this.#presses++;
    this.state = await this.#press(key);
  }
}

/** The first number in a text such as "$1,200" or "50 %". */
function numberIn(text = ''): number | undefined {
  const found = /-?\d+(?:\.\d+)?/.exec(text.replace(/,(?=\d{3})/g, ''))?.[0];
  return found === undefined ? undefined : Number(found);
}
