import type { Outcome, Tool } from '../core/tool.js';

const TRUSTED_AFTER_ANSWERS = 16;
const TRUSTED_AFTER_CHARACTERS = 262_144;

/**
 * CDP calls a native tool in about half the time that the page's `executeTool` takes, but it parses a returned
 * string that looks like JSON: '1.10' arrives as 1.1. So a tool is called through the page until its answers have
 * shown that they always come through unchanged, and for good once one might not.
 */
export class AnswerHabits {
  readonly #habits = new WeakMap<Tool, { kind: string; answers: number; characters: number } | 'fragile'>();

  survivesCdp(tool: Tool): boolean {
    const habit = this.#habits.get(tool);
    if (!habit || habit === 'fragile') return false;
    return habit.answers >= TRUSTED_AFTER_ANSWERS || habit.characters >= TRUSTED_AFTER_CHARACTERS;
  }

  learn(tool: Tool, { status, output }: Outcome): void {
    if (status !== 'completed') return;
    const kind = typeof output;
    const habit = this.#habits.get(tool) ?? { kind, answers: 0, characters: 0 };
    if (habit === 'fragile') return;
    const isSturdy =
      typeof output === 'string'
        ? !/^\s*([[{"\d/-]|true|false|null)/.test(output)
        : kind === 'object' || kind === 'undefined';
    habit.answers++;
    if (typeof output === 'string') habit.characters += output.length;
    this.#habits.set(tool, isSturdy && kind === habit.kind ? habit : 'fragile');
  }
}
