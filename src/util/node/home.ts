import { homedir } from 'node:os';

const TILDE = process.platform === 'win32' ? /^\s*~(?=[\\/]|\s*$)/ : /^\s*~(?=\/|\s*$)/;

/** A shell leaves the `~` of `--flag=~/x`, and a client's JSON has no shell. A folder named `~` is `./~`. */
export function expandHome<Typed extends string | undefined>(typed: Typed): Typed {
  return typed?.replace(TILDE, () => homedir()) as Typed;
}
