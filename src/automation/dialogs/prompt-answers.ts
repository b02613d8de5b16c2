import type { StepReport } from '../../core/automation.js';
import type { PageDriver } from '../../core/page-driver.js';
import type { Step } from '../../core/step.js';
import { truncate } from '../../util/text.js';

const MAX_TARGET_LENGTH = 100;

/**
 * Gives a step's `answer` to the first `prompt()` that the step opens. A prompt may come after a request or a timer, so
 * the answer is held from the step's input until another step gives input, or the call ends.
 */
export class PromptAnswers {
  readonly #driver: PageDriver;
  #running: Step | undefined;
  /** The step that last gave input. */
  #input: { step: Step; isAnswerUnused: boolean } | undefined;

  /** `isCausedByStep` tells a step's prompt from one that the page opens by itself meanwhile. */
  constructor(driver: PageDriver, isCausedByStep: () => boolean) {
    this.#driver = driver;
    driver.lifecycle?.answerPromptsWith(() => (isCausedByStep() ? this.#take() : undefined));
  }

  async run(step: Step, doStep: () => Promise<StepReport>): Promise<StepReport> {
    this.#running = step;
    try {
      const report = await doStep();
      if (step.answer !== undefined && this.#input?.step !== step) this.#noteUnused(step);
      return report;
    } catch (error) {
      // The failure says why nothing happened.
      if (this.#input?.step === step) this.#input = undefined;
      throw error;
    }
  }

  /** Called each time that the running step is about to give input. */
  beforeInput(): void {
    const step = this.#running;
    if (!step || this.#input?.step === step) return;
    this.end();
    this.#input = { step, isAnswerUnused: step.answer !== undefined };
  }

  /** Withdraws an answer that no prompt has taken, and says so in the call's notes. */
  end(): void {
    if (this.#input?.isAnswerUnused) this.#noteUnused(this.#input.step);
    this.#input = undefined;
  }

  #take(): string | undefined {
    if (!this.#input?.isAnswerUnused) return undefined;
    this.#input.isAnswerUnused = false;
    return this.#input.step.answer;
  }

  /** The answer may be a secret, so no note repeats it. */
  #noteUnused({ do: kind, target }: Step): void {
    const subject = `The ${kind} step${target ? ` on ${JSON.stringify(truncate(target, MAX_TARGET_LENGTH))}` : ''}`;
    this.#driver.progress.notes.push(
      `${subject} opened no prompt() dialog, so its "answer" was not used. A field in the page takes a fill step.`,
    );
  }
}
