import { messageOf } from '../core/errors.js';
import { MAX_NAME_LENGTH } from '../core/limits.js';
import { leftOut, REFUSALS } from '../core/refusals.js';
import { attempt, DIAGNOSIS, type Loose, nativeRegistry } from './dialects.js';

const BROWSERS_NAMES = /^[\w.-]{1,128}$/;
const MOST_REFUSALS = 20;

/**
 * Makes this document's readers report tools that never reach a list, which only its developer wants to know.
 * The browser tells nobody but the caller what it refuses, so `registerTool` gets a wrapper that passes everything on.
 */
export function diagnose(): void {
  if (DIAGNOSIS in document) return;
  const refused = new Map<string, string>();
  const report = (lists: Loose[][]): string[] => [
    ...new Set([...refused.values(), ...formFaults(), ...lists.flatMap(duplicatesIn)]),
  ];
  Object.defineProperty(document, DIAGNOSIS, { value: report });

  const registry = nativeRegistry();
  if (!registry) return;
  const prototype = Object.getPrototypeOf(registry);
  prototype.registerTool = new Proxy(prototype.registerTool, {
    apply(register, self, parts) {
      const answer = Reflect.apply(register, self, parts);
      const name = attempt(() => `${parts[0].name}`.slice(0, MAX_NAME_LENGTH)) ?? '';
      refused.delete(name);
      const onRefusal = (reason: Loose): never => {
        const isFault = ['TypeError', 'InvalidStateError', 'SecurityError'].includes(reason?.name);
        if (isFault && refused.size < MOST_REFUSALS) refused.set(name, leftOut(name, causeOf(name, parts[0], reason)));
        throw reason;
      };
      return answer instanceof Promise ? answer.catch(onRefusal) : answer;
    },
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
