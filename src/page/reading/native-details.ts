import { keepDetails } from '../registering/register.js';
import { watchNativeRegistrations } from './interceptor.js';

/**
 * Keeps what the browser's registry drops of the tools that are registered from now on: `destructiveHint`, the
 * message of what they throw, and an answer given as the page leaves. Readers then call those tools past it.
 */
export function keepNativeDetails(): void {
  watchNativeRegistrations((tool, options, registration) =>
    registration.then(() => keepDetails(tool, options?.signal)),
  );
}

/** The hint alone, for a reader that overhears the rest over CDP. */
export function keepNativeHints(): void {
  watchNativeRegistrations(async (tool, options, registration) => {
    await registration;
    if (tool.annotations?.destructiveHint) keepDetails(tool, options?.signal, { call: undefined });
  });
}
