/** One document of a page. */
export interface Frame {
  /** Counts from 1 within a page; the top frame has none. */
  readonly id?: number;
  readonly origin: string;
  url: string;
  /** The permissions policy denies this frame the `tools` feature. */
  readonly blocked?: boolean;
}

/** The URL that site rules are checked against. A srcdoc or blob document has none, so its origin is used. */
export function frameAddress({ url, origin }: Frame): string {
  return /^(https?|file):/.test(url) ? url : `${origin}/`;
}
