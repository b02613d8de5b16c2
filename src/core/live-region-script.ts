// The part of the injected script that records the messages which a page shows for a while.

export type LiveRegionScript = Record<never, never>;
