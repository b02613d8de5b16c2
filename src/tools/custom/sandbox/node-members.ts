// QuickJS has no URL, URLSearchParams or Intl. These are the members that the sandbox may ask Node to compute for it.

/** The properties of a `URL` that the sandbox may ask Node for. */
export const URL_PARTS = [
  'href',
  'origin',
  'protocol',
  'username',
  'password',
  'host',
  'hostname',
  'port',
  'pathname',
  'search',
  'hash',
] as const;

/** The methods of `URLSearchParams` that the sandbox may have Node run. */
export const SEARCH_PARAMS_METHODS = ['append', 'delete', 'get', 'getAll', 'has', 'set', 'sort', 'toString'] as const;

/** For each `Intl` class, the methods that the sandbox may have Node run. */
export const INTL_METHODS = {
  Collator: ['compare'],
  DateTimeFormat: ['format', 'formatToParts', 'formatRange', 'formatRangeToParts'],
  DisplayNames: ['of'],
  ListFormat: ['format', 'formatToParts'],
  NumberFormat: ['format', 'formatToParts', 'formatRange', 'formatRangeToParts'],
  PluralRules: ['select'],
  RelativeTimeFormat: ['format', 'formatToParts'],
} as const;
