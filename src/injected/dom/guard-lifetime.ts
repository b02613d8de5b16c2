/** A guard, a watch or a screenshot's mask ends by itself after this long, in case pagewire was killed or disconnected. */
export const GUARD_LIFETIME_MS = 60_000;
