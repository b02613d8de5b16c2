/** Of HTTP and the relay alike. */
export const DEFAULT_PORT = 7350;
