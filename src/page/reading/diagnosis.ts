import { messageOf } from '../../core/errors.js';
import { leftOut, REFUSALS } from '../../core/faults.js';
import { MAX_NAME_LENGTH } from '../../core/limits.js';
import { attempt, type Loose } from './dialects.js';
import { watchNativeRegistrations } from './interceptor.js';

const BROWSERS_NAMES = /^[\w.-]{1,128}$/;
const MOST_REFUSALS = 20;
const refused = new Map<string, string>();

/** Names the tools that never reach a list, which only a page's developer wants to know. It changes nothing. */
export function diagnose(entries: Map<Loose, Loose[]>): string[] {
  const faults = attempt(() => [...formFaults(), ...[...entries.values()].flatMap(duplicatesIn)]) ?? [];
  return [...new Set([...refused.values(), ...faults])];
}

/** Lets `diagnose` name what the browser refuses from now on, which it tells nobody but the caller. */
export function watchRefusals(): void {
  watchNativeRegistrations((tool, _options, registration) => {
    const name = attempt(() => `${tool.name}`.slice(0, MAX_NAME_LENGTH)) ?? '';
    refused.delete(name);
    return registration.catch((reason) => {
      const isFault = ['TypeError', 'InvalidStateError', 'SecurityError'].includes(reason?.name);
      if (isFault && refused.size < MOST_REFUSALS) refused.set(name, leftOut(name, causeOf(name, tool, reason)));
      throw reason;
    });
  });
}

function causeOf(name: string, tool: Loose, reason: unknown): string {
  const message = messageOf(reason);
  if (/duplicate/i.test(message)) return REFUSALS.duplicate.cause;
  return faultOf(name, tool?.description) ?? message.replace(/\.$/, '');
}

function faultOf(name: string, description: unknown): string | undefined {
  if (!BROWSERS_NAMES.test(name)) return REFUSALS.name.cause;
  return description ? undefined : REFUSALS.description.cause;
}

function formFaults(): string[] {
  const forms = [...document.querySelectorAll('form[toolname]')].map((form) => ({
    name: form.getAttribute('toolname') ?? '',
    description: form.getAttribute('tooldescription'),
  }));
  const faults = forms.flatMap(({ name, description }) => {
    const cause = faultOf(name, description);
    return cause ? leftOut(name, cause) : [];
  });
  return [...faults, ...duplicatesIn(forms)];
}

function duplicatesIn(entries: Loose[]): string[] {
  const names = new Set<string>();
  return entries.flatMap((entry) => {
    // A standard registry also lists the tools of other documents.
    const name = attempt(() => (entry.window ? undefined : entry.name));
    if (typeof name !== 'string') return [];
    if (names.has(name)) return leftOut(name, REFUSALS.duplicate.cause);
    names.add(name);
    return [];
  });
}
