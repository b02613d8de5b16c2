/** In steps in a call. */
export const MAX_STEPS = 100;
/** How long a step waits for its target to be ready, and a `wait` step for its text. */
export const MAX_TARGET_WAIT_MS = 3000;
/** How long a saved tool's step waits for its target in a page that is still at work. */
export const MAX_SAVED_TARGET_WAIT_MS = 30_000;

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
  /** @internal It is a saved tool's step, so its target has to say which row it means. */
  isSaved?: boolean;
  /** @internal What it types is stored in a saved tool's file, and so must not go into a password field. */
  typesStoredText?: boolean;
}

export const SCROLL_DIRECTIONS = ['up', 'down', 'left', 'right', 'top', 'bottom'] as const;
export type ScrollDirection = (typeof SCROLL_DIRECTIONS)[number];

/** The direction that a scroll step's value names. Without a value it is down. */
export function parseScrollDirection(value = ''): ScrollDirection | undefined {
  return SCROLL_DIRECTIONS.find((each) => each === (value.trim().toLowerCase() || 'down'));
}

/** The fields of a step that name an element. */
export function targetFieldsOf(step: Step): ('target' | 'value')[] {
  return step.do === 'drag' ? ['target', 'value'] : ['target'];
}
