import { ignore } from '../../util/ignore.js';

/**
 * Keeps Chromium from freezing this tab by holding a Web Lock. An open socket alone does not. Returns the function that
 * releases it.
 */
export function preventTabFreezing(): () => void {
  let release!: () => void;
  const released = new Promise<void>((resolve) => {
    release = resolve;
  });
  // A page that lacks the Web Locks API or storage permission can still use the relay.
  navigator.locks?.request('pagewire-relay', { mode: 'shared' }, () => released).catch(ignore());
  return release;
}
