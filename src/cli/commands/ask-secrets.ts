import type { AgentEvent } from '../../fronts/agent/agent.js';
import type { Message, ToolCall } from '../../fronts/agent/conversation.js';
import { ensureCallLog } from '../../hub/call-log.js';
import type { Hub } from '../../hub/hub.js';
import { maskSecretArguments } from '../../schema/secrets.js';
import { attempt } from '../../util/ignore.js';
import { SecretMask } from '../../util/secret-mask.js';

/** Masks secrets in the calls that `pagewire ask` prints, as the call log does. The model's own copy is not changed. */
export class CallMasker {
  readonly #secrets = new SecretMask();
  /** A call is printed when it starts, before it is known whether its steps type into a password field. */
  readonly #whileRunning = new SecretMask(this.#secrets);

  constructor(hub: Hub) {
    ensureCallLog(hub).onSecrets(({ secrets, hasEnded }) =>
      (hasEnded ? this.#secrets : this.#whileRunning).add(secrets),
    );
  }

  event(event: AgentEvent): AgentEvent {
    if (event.type !== 'call') return event;
    const { call } = event;
    // A call of an unknown tool, or with broken JSON, never reaches the hub.
    this.#secrets.add(maskSecretArguments(attempt(() => JSON.parse(call.arguments)) ?? call.arguments).secrets);
    return { ...event, call: maskCall(call, call.state === 'running' ? this.#whileRunning : this.#secrets) };
  }

  messages(messages: readonly Message[]): unknown[] {
    const mask = this.#secrets;
    return messages.map((message) => {
      const text = mask.maskText(message.text);
      if (message.role === 'user') return { ...message, text };
      return {
        ...message,
        text,
        calls: message.calls.map((call) => maskCall(call, mask)),
        echo: mask.maskValue(message.echo),
      };
    });
  }
}

function maskCall(call: ToolCall, mask: SecretMask): ToolCall {
  const result = call.result && { ...call.result, text: mask.maskText(call.result.text) };
  return { ...call, arguments: mask.maskText(call.arguments), result };
}
