import { homedir } from 'node:os';

const TILDE = process.platform === 'win32' ? /^\s*~(?=[\\/]|\s*$)/ : /^\s*~(?=\/|\s*$)/;

/**
 * Replaces a leading `~` with the home folder. No shell does that in `--flag=~/x` or in a client's JSON. A folder that
 * is really named `~` is written `./~`.
 */
export function expandHome<Typed extends string | undefined>(typed: Typed): Typed {
  return typed?.replace(TILDE, () => homedir()) as Typed;
}
