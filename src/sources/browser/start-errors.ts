import { PagewireError } from '../../core/errors.js';

const SHOWN_OUTPUT = 600;
const SANDBOX_FIX = `The system does not let it set up its sandbox, which needs user namespaces. Any one of these mends that:
- Ubuntu 23.10 and later: AppArmor allows them only to browsers that it knows. Use Google Chrome's .deb or the Chromium snap, or give this browser an AppArmor profile with "userns,". On a CI machine, run "sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0".
- Debian: run "sudo apt-get install chromium-sandbox".
- A container: run it with a seccomp profile that allows user namespaces.
- Only for pages that you trust: add --browser-arg=--no-sandbox, which takes that protection away.`;

/** A browser that can't start says why only in words, on stderr. */
const FIXES: [sign: RegExp, fix: string][] = [
  [
    /No usable sandbox|SUID sandbox helper binary|Failed to move to new (PID )?namespace|FATAL:.*(credentials|zygote_host_impl_linux)\.cc/,
    SANDBOX_FIX,
  ],
  [/Missing X server|Failed to connect to Wayland display/, "It can't reach the display. Add --headless."],
  [
    /error while loading shared libraries/,
    "A library that it needs is missing. Install that, or your distribution's own Chromium, which brings them all.",
  ],
  [
    /requires the chromium snap/,
    'It only stands in for a snap. Run "sudo snap install chromium", or name another browser with --browser.',
  ],
  [
    /remote debugging is disallowed/,
    'Its RemoteDebuggingAllowed policy keeps pagewire out. Name another with --browser, or use --relay.',
  ],
  [
    /debugging pipe file descriptors are not open/,
    'What starts it closes descriptors 3 and 4, over which pagewire talks to it. Name the browser itself with --browser, or start it with --remote-debugging-port and attach with --cdp.',
  ],
];

/** The error for a browser that did not start, with advice that fits its stderr `output`. `profile` is a persistent one. */
export function browserStartError(browser: string, output: string, profile?: string): PagewireError {
  const failure = (fix: string, words: string): PagewireError =>
    new PagewireError('unavailable', `The browser at ${browser} did not start. ${fix}\n${words}`.trim());
  const lines = output.split('\n');
  for (const [sign, fix] of FIXES) {
    const line = lines.find((each) => sign.test(each));
    if (line) return failure(fix, line.slice(0, SHOWN_OUTPUT));
  }
  const fix = profile
    ? `If another browser has the profile "${profile}" open, close it or attach to it with --cdp.`
    : 'Name another with --browser.';
  // A stack trace follows the reason for a crash.
  const fatal = lines.find((line) => line.includes(':FATAL:'));
  return failure(fix, fatal?.slice(0, SHOWN_OUTPUT) ?? output.slice(-SHOWN_OUTPUT));
}
