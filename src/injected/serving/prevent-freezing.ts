import { ignore } from '../../util/ignore.js';

/** To save power Chromium freezes a tab that has a socket open, but none that holds a lock. Returns the release. */
export function preventTabFreezing(): () => void {
  let release!: () => void;
  const released = new Promise<void>((resolve) => {
    release = resolve;
  });
  // A page without locks, or without leave to use storage, can still be relayed.
  navigator.locks?.request('pagewire-relay', { mode: 'shared' }, () => released).catch(ignore());
  return release;
}
