/** The steps of one `webmcp_act` call or saved tool. */
export const MAX_STEPS = 100;
/** How long a step waits for its target to be found and actionable. */
export const MAX_TARGET_WAIT_MS = 3000;
/** How long an optional step waits for its target before it is passed over. */
export const MAX_OPTIONAL_WAIT_MS = 500;
/** How long a saved tool's step waits for its target in a page that is still busy, and for its requests' responses. */
export const MAX_SAVED_TARGET_WAIT_MS = 30_000;

/** The values of a step's `do`. */
export const STEP_KINDS = [
  'click',
  'double_click',
  'right_click',
  'fill',
  'type',
  'select',
  'check',
  'uncheck',
  'press',
  'hover',
  'drag',
  'scroll',
  'upload',
  'wait',
  'collect',
] as const;

/** One action of `webmcp_act` or of a saved tool, such as a click on a target or filling it with a value. */
export interface Step {
  do: (typeof STEP_KINDS)[number];
  target?: string;
  value?: string;
  /** The step is passed over where its target is absent. */
  optional?: boolean;
  /** The text for the `prompt()` that the step opens. */
  answer?: string;
  /** @internal The value of a click in a file of version 1, which only names arguments without which it is skipped. */
  unusedValue?: string;
  /** @internal It is a saved tool's step, so its target has to say which row it means. */
  isSaved?: boolean;
  /** @internal What it types is stored in a saved tool's file, and so must not go into a password field. */
  typesStoredText?: boolean;
}

/** The values of a `scroll` step. */
export const SCROLL_DIRECTIONS = ['up', 'down', 'left', 'right', 'top', 'bottom'] as const;
export type ScrollDirection = (typeof SCROLL_DIRECTIONS)[number];

/** The direction that a scroll step's value names. Without a value it is down. */
export function parseScrollDirection(value = ''): ScrollDirection | undefined {
  return SCROLL_DIRECTIONS.find((each) => each === (value.trim().toLowerCase() || 'down'));
}

/** The fields of a step that name an element. */
export function targetFieldsOf(step: Step): ('target' | 'value')[] {
  return step.do === 'drag' || step.do === 'collect' ? ['target', 'value'] : ['target'];
}
