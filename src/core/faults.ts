/** Why a registry drops a tool, by the rule of the finding that reports it. */
export const REFUSALS = {
  duplicate: {
    cause: 'another tool of its document has that name',
    fix: 'Give it a name of its own, or withdraw the earlier tool first by aborting its signal.',
  },
  name: {
    cause: 'the browser refuses its name',
    fix: 'Rename it with 1 to 64 letters, digits, "_" and "-".',
  },
  description: {
    cause: 'it has no description',
    fix: 'Say what the tool does, and when to use it. In a form, that is the tooldescription attribute.',
  },
} as const;

/** A sentence for a source's `problems`. */
export function leftOut(name: string, cause: string): string {
  return `"${name}" is left out: ${cause}.`;
}
