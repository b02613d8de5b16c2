// Timers for pagewire's own scripts in a page's main world. The functions are taken before the task tracker wraps them,
// which would count such a timer as work that a step has started, and wait for it.

export const setOwnTimeout = setTimeout.bind(globalThis) as (
  run: () => unknown,
  ms: number,
) => ReturnType<typeof setTimeout>;
export const clearOwnTimeout: typeof clearTimeout = clearTimeout.bind(globalThis);
