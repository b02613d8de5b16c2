// The part of the injected script that reads the rows of a list for a `collect` step.

export type CollectScript = Record<never, never>;
