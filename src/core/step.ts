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

export const DIRECTIONS = ['up', 'down', 'left', 'right', 'top', 'bottom'] as const;
export type Direction = (typeof DIRECTIONS)[number];

/** The direction that a scroll step's value names. Without a value it is down. */
export function directionOf(value = ''): Direction | undefined {
  return DIRECTIONS.find((each) => each === (value.trim().toLowerCase() || 'down'));
}
