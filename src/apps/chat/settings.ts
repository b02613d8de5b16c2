import { PagewireError } from '../../core/errors.js';
import type { Provider } from '../../fronts/agent/provider.js';
import { PROVIDERS, resolveProviderName } from '../../fronts/agent/providers/by-name.js';
import { CONFIRM_MODES } from '../../hub/policy.js';
import type { JsonObject } from '../../util/json.js';
import type { LabelLookup } from './labels.js';
import type { ChatSettings } from './session.js';

/** The chat element, as far as `readChatSettings` reads it. */
export interface ConfigurableElement extends Element {
  provider?: string | Provider;
  headers?: Record<string, string>;
  body?: JsonObject;
}

/**
 * Reads the chat's settings from the element's attributes and properties. If no model is configured, it throws an error
 * that says how to set one.
 */
export function readChatSettings(element: ConfigurableElement, label: LabelLookup): ChatSettings {
  const read = (name: string): string | undefined => element.getAttribute(name)?.trim() || undefined;
  const { provider = read('provider'), headers, body } = element;
  const [endpoint, confirm] = [read('endpoint'), read('confirm')?.toLowerCase() ?? 'consequential'];
  const positive = (name: string): number | undefined => (Number(read(name)) > 0 ? Number(read(name)) : undefined);
  const seconds = positive('timeout');

  function create(name: string | undefined): Provider {
    if (!endpoint) throw new PagewireError('unavailable', label('setup'));
    return PROVIDERS[resolveProviderName(name, endpoint)].create({ endpoint, model: read('model'), headers, body });
  }

  return {
    provider: typeof provider === 'function' ? provider : create(provider),
    // An unknown value confirms every call, so that a typo can't turn confirmation off.
    confirm: CONFIRM_MODES.find((mode) => mode === confirm) ?? 'always',
    maxTurns: positive('max-turns'),
    timeoutMs: seconds && seconds * 1000,
    toolPrefix: element.getAttribute('tool-prefix')?.trim(),
    system: read('system'),
  };
}
