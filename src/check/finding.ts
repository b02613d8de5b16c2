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

export function errorFinding(rule: string, message: string, fix: string, tools: string[] = []): Finding {
  return { rule, severity: 'error', tools, message, fix };
}

export function warningFinding(...facts: Parameters<typeof errorFinding>): Finding {
  return { ...errorFinding(...facts), severity: 'warning' };
}

export function noteFinding(...facts: Parameters<typeof errorFinding>): Finding {
  return { ...errorFinding(...facts), severity: 'note' };
}
