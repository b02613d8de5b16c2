/** The default port of pagewire's HTTP server and of the relay. */
export const DEFAULT_PORT = 7350;
/** The WordPress playground's port. It can never change, because the browser stores saved sites under that origin. */
export const PLAYGROUND_PORT = 7351;
