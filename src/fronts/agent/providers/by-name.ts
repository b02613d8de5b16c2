import { PagewireError } from '../../../core/errors.js';
import { ANTHROPIC_ROUTE, anthropic, anthropicHeaders } from './anthropic.js';
import { LANGSERVE_ROUTE, langserve } from './langserve.js';
import { OPENAI_ROUTE, openai, openaiHeaders } from './openai.js';
import { RESPONSES_ROUTE, responses } from './responses.js';

/** The supported model APIs by name, each with its factory, its default path and its headers. */
export const PROVIDERS = {
  openai: { create: openai, route: OPENAI_ROUTE, headers: openaiHeaders },
  responses: { create: responses, route: RESPONSES_ROUTE, headers: openaiHeaders },
  anthropic: { create: anthropic, route: ANTHROPIC_ROUTE, headers: anthropicHeaders },
  langserve: { create: langserve, route: LANGSERVE_ROUTE, headers: openaiHeaders },
};

/** The name of a supported model API, as --provider takes it. */
export type ProviderName = keyof typeof PROVIDERS;

/** Parses a provider's name as people write it. Without one, it is inferred from the endpoint's URL. */
export function resolveProviderName(typed: string | null | undefined, endpoint: string): ProviderName {
  const name = typed?.trim().toLowerCase();
  if (!name) {
    if (/\/\/api\.anthropic\.com\b|\/messages\/?(\?|$)/i.test(endpoint.trim())) return 'anthropic';
    if (/\/responses\/?(\?|$)/i.test(endpoint.trim())) return 'responses';
    return /\/stream\/?(\?|$)/.test(endpoint.trim()) ? 'langserve' : 'openai';
  }
  if (/^(openai(-compatible)?|ollama|vllm|llama[.-]?cpp)$/.test(name)) return 'openai';
  if (/^(openai[-_ ]?)?responses$/.test(name)) return 'responses';
  if (/^lang(serve|chain)$/.test(name)) return 'langserve';
  if (name === 'anthropic') return name;
  throw new PagewireError(
    'invalid_input',
    `There is no provider "${typed}". Use openai, responses, anthropic or langserve.`,
  );
}
