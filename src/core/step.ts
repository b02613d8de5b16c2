export const STEP_KINDS = [
  'click',
  'fill',
  'select',
  'check',
  'uncheck',
  'press',
  'hover',
  'drag',
  'scroll',
  'upload',
  'wait',
] as const;

export interface Step {
  do: (typeof STEP_KINDS)[number];
  target?: string;
  value?: string;
}
