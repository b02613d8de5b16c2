/** Of HTTP and the relay alike. */
export const DEFAULT_PORT = 7350;
/** Saved sites belong to the playground's origin, so this can never change. */
export const PLAYGROUND_PORT = 7351;
