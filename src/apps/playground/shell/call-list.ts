import type { RelayCall } from '../../../page/entries/library.js';
import { PLAYGROUND_TOOL_PREFIX } from '../../../protocol/playground/tools.js';
import { maskSecretArguments } from '../../../schema/secrets.js';
import { errorMessage } from '../../../util/error-message.js';
import { excerptForLog, type JsonObject } from '../../../util/json.js';
import { SecretMask } from '../../../util/secret-mask.js';
import { createThrottledTask, type ThrottledTask } from '../../../util/throttled-task.js';
import { isFatalPhpError, type PhpError } from '../worker/php-errors.js';
import type { AgentCall, ShellStore } from './state.js';

/** The most calls that the shell's list of agent calls shows. */
export const MAX_SHOWN_CALLS = 200;

/** Drawing the list costs more than a call does, so a run of calls is drawn only this often. */
const RENDER_INTERVAL_MS = 500;

/** The list of the agent's latest calls that the shell shows to the person, with secrets masked. */
export class AgentCallList {
  readonly #rendering: ThrottledTask;
  readonly #earlierSecrets = new SecretMask();
  #calls: AgentCall[] = [];
  #lastId = 0;

  constructor(store: ShellStore) {
    this.#rendering = createThrottledTask(() => store.set({ calls: this.#calls }), RENDER_INTERVAL_MS);
  }

  add({ name, input: given, outcome }: RelayCall, inputSchema?: JsonObject): void {
    const { masked, secrets } = maskSecretArguments(given, inputSchema);
    const mask = new SecretMask(this.#earlierSecrets.add(secrets, 'later')).add(secrets);
    const shown = (value: unknown): string => mask.maskText(excerptForLog(value));
    const input: JsonObject = Object(masked);
    const subject = shown(input.path ?? input.url ?? input.newName ?? input.name ?? input.plugin ?? input.code);
    const call: AgentCall = { id: ++this.#lastId, tool: name, subject, input: shown(masked), status: 'running' };
    const startedAt = performance.now();
    this.#set([call, ...this.#calls].slice(0, MAX_SHOWN_CALLS));
    const end = (status: AgentCall['status'], result: unknown, failure?: string): void => {
      const durationMs = performance.now() - startedAt;
      const ended = { ...call, status: failure ? 'failed' : status, failure, result: shown(result), durationMs };
      this.#set(this.#calls.map((each) => (each === call ? ended : each)));
    };
    outcome.then(
      ({ status, output, errorText }) => {
        if (status === 'error' || status === 'canceled') end('failed', errorText ?? status);
        else end('done', output, name.startsWith(PLAYGROUND_TOOL_PREFIX) ? describeFailureIn(output) : undefined);
      },
      (cause) => end('failed', errorMessage(cause)),
    );
  }

  #set(calls: AgentCall[]): void {
    this.#calls = calls;
    this.#rendering.request();
  }
}

/**
 * A short label for a failed HTTP request or PHP script in a result. The call itself succeeded, but the person wants to
 * see the failure.
 */
function describeFailureIn(output: unknown): string | undefined {
  const {
    httpStatusCode = 0,
    exitCode,
    phpErrors,
  } = Object(output) as {
    httpStatusCode?: number;
    exitCode?: number;
    phpErrors?: PhpError[];
  };
  if (httpStatusCode >= 400) return `HTTP ${httpStatusCode}`;
  if (exitCode) return `exit ${exitCode}`;
  return phpErrors?.some(isFatalPhpError) ? 'fatal error' : undefined;
}
