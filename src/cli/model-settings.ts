import { PagewireError } from '../core/errors.js';
import type { ModelError } from '../fronts/agent/provider.js';
import { resolveProviderName } from '../fronts/agent/providers/by-name.js';
import type { HostOptions } from '../host/host-context.js';
import { expandBarePort } from '../util/bare-port.js';
import type { ModelFlags } from './flags/model.js';

type ModelSettings = NonNullable<HostOptions['model']>;

const OWN_VARIABLE = 'PAGEWIRE_MODEL_KEY';
/** Each of these keys is meant for one vendor, so no other server gets it, not even a local one. */
const VENDOR_KEY_VARIABLES = new Map([
  ['https://api.openai.com', 'OPENAI_API_KEY'],
  ['https://api.anthropic.com', 'ANTHROPIC_API_KEY'],
]);

/** Works out the model's endpoint, provider and API key from the flags and the environment. */
export function resolveModelSettings(typedUrl: string, { provider: typedProvider, model }: ModelFlags): ModelSettings {
  const url = readModelUrl(expandBarePort(typedUrl.trim()));
  const provider = resolveProviderName(typedProvider, url.href);
  const variable = (!process.env[OWN_VARIABLE]?.trim() && VENDOR_KEY_VARIABLES.get(url.origin)) || OWN_VARIABLE;
  const apiKey = process.env[variable]?.trim() ?? '';
  if (!/^[ -~]*$/.test(apiKey))
    throw new PagewireError(
      'invalid_input',
      "The model's key travels in an HTTP header, so it can hold ASCII characters only.",
    );
  const keyAdvice = apiKey ? `Check the key in ${variable}.` : `No key was sent. Set this server's in ${variable}.`;
  return { provider, endpoint: url.href, model: model?.trim() || undefined, apiKey: apiKey || undefined, keyAdvice };
}

/** The message to print for a failed model request, without the API key, and with advice if that was refused. */
export function describeModelError({ message, code }: ModelError, { apiKey, keyAdvice }: ModelSettings): string {
  // Some servers quote the key that they refuse.
  const words = apiKey ? message.replaceAll(apiKey, '[key]') : message;
  return words + (code === 'unauthorized' ? ` ${keyAdvice}` : '');
}

function readModelUrl(typed: string): URL {
  const isLocal = /^(localhost|[\d.]+|\[.*\]|[^/]+:\d+)(\/|$)/i.test(typed);
  const text = typed.includes('://') ? typed : `${isLocal ? 'http' : 'https'}://${typed}`;
  const url = URL.canParse(text) && !typed.startsWith('/') ? new URL(text) : undefined;
  if (url?.username || url?.password)
    throw new PagewireError(
      'invalid_input',
      "The model's URL holds a password. Put the key in PAGEWIRE_MODEL_KEY instead.",
    );
  if (url && /^https?:$/.test(url.protocol)) return url;
  throw new PagewireError(
    'invalid_input',
    `"${typed}" is not a model's URL. Give one such as http://localhost:11434/v1.`,
  );
}
