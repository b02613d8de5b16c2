/** The severities of findings about a page, the gravest first. */
export const SEVERITIES = ['error', 'warning', 'note'] as const;

/** Something about a page that its developer should know, and what to do about it. */
export interface Finding {
  rule: string;
  severity: (typeof SEVERITIES)[number];
  /** The names of the tools that it is about. */
  tools: string[];
  message: string;
  fix: string;
}

/** Creates a finding of the severity `error`. `tools` names the tools that it is about. */
export function errorFinding(rule: string, message: string, fix: string, tools: string[] = []): Finding {
  return { rule, severity: 'error', tools, message, fix };
}

/** Like `errorFinding`, with the severity `warning`. */
export function warningFinding(...facts: Parameters<typeof errorFinding>): Finding {
  return { ...errorFinding(...facts), severity: 'warning' };
}

/** Like `errorFinding`, with the severity `note`. */
export function noteFinding(...facts: Parameters<typeof errorFinding>): Finding {
  return { ...errorFinding(...facts), severity: 'note' };
}
