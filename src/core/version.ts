declare const PAGEWIRE_VERSION: string;

/** The package's version, filled in by the build. */
export const VERSION: string = PAGEWIRE_VERSION;
