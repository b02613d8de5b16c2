import type { ToolListFault } from '../../core/tool.js';
import { attempt } from '../../util/ignore.js';
import { isStandardEntry, type Untyped } from './dialects.js';
import { rejectedRegistrations } from './interceptor.js';
import { duplicateNameFault, invalidToolFault } from './registration-faults.js';

/**
 * Reports the tools that are never listed, such as rejected or duplicate ones, for the page's developer. It has no side
 * effects.
 */
export function diagnoseUnlistedTools(entries: Map<Untyped, Untyped[]>): ToolListFault[] {
  const seen = attempt(() => [...formFaults(), ...[...entries.values()].flatMap(duplicatesIn)]) ?? [];
  return [...new Map([...rejectedRegistrations(), ...seen].map((fault) => [fault.text, fault])).values()];
}

function formFaults(): ToolListFault[] {
  const forms = [...document.querySelectorAll('form[toolname]')].map((form) => ({
    name: form.getAttribute('toolname') ?? '',
    description: form.getAttribute('tooldescription'),
  }));
  return [
    ...forms.flatMap(({ name, description }) => invalidToolFault(name, description) ?? []),
    ...duplicatesIn(forms),
  ];
}

function duplicatesIn(entries: Untyped[]): ToolListFault[] {
  const names = new Set<string>();
  return entries.flatMap((entry) => {
    // A standard registry also lists the tools of other documents.
    const name = attempt(() => (isStandardEntry(entry) ? undefined : entry.name));
    if (typeof name !== 'string') return [];
    if (names.has(name)) return duplicateNameFault(name);
    names.add(name);
    return [];
  });
}
