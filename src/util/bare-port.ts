export const HIGHEST_PORT = 65_535;

/** Eight digits cover 0.0.0.0/8, where the URL parser would put the number. */
const BARE_PORT = /^(\s*(?:[a-z*]+:\/\/)?):?(?=\d{1,8}(?:[/?#]|\s*$))/i;

/** `3000`, `:3000` and `3000/path` mean that port of this machine. Any other address stays as it is. */
export function expandBarePort(typed: string, host = 'localhost'): string {
  return typed.replace(BARE_PORT, `$1${host}:`);
}
