/** The highest TCP port number. */
export const HIGHEST_PORT = 65_535;

/** Matches up to eight digits, since the URL parser would read such a number as an IP address in 0.0.0.0/8. */
const BARE_PORT = /^(\s*(?:[a-z*]+:\/\/)?):?(?=\d{1,8}(?:[/?#]|\s*$))/i;

/** Puts `host` before a bare port, as in `3000`, `:3000` or `3000/path`. Any other address stays as it is. */
export function expandBarePort(typed: string, host = 'localhost'): string {
  return typed.replace(BARE_PORT, `$1${host}:`);
}
