import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { launchBrowser } from '../../../src/sources/browser/launch.js';
import { CHROMIUM, OFFLINE_FLAGS } from '../../support/chromium.js';
import { temporaryFolder } from '../../support/temporary-folder.js';
import { writeScript } from './launcher-scripts.js';

async function failureOf(script) {
  const browser = writeScript(join(temporaryFolder(), 'browser'), script);
  const outcome = await launchBrowser({ browser, headless: true, browserArgs: OFFLINE_FLAGS }).then(
    ({ close }) => close(),
    (error) => error,
  );
  expect(outcome).toMatchObject({ code: 'unavailable' });
  return outcome.message;
}

const SANDBOX_FIXES = /AppArmor.*apparmor_restrict_unprivileged_userns.*container.*--browser-arg=--no-sandbox/s;
/** For the flags that pagewire gives a browser which is not root's. */
const without = (pattern) => `for flag; do shift; case "$flag" in ${pattern}) ;; *) set -- "$@" "$flag" ;; esac; done`;
/** A process whose user has no id in its namespace can make no further one, and can't gain root by a helper. */
const canUnshare = spawnSync('unshare', ['--user', 'true']).status === 0;

test.runIf(canUnshare)('Chromium without user namespaces gets the fixes, and no second try', async () => {
  const starts = join(temporaryFolder(), 'starts');
  const script = `echo start >> ${starts}\n${without('--no-sandbox')}\nexec unshare --user ${CHROMIUM} "$@"`;
  expect(await failureOf(script)).toMatch(SANDBOX_FIXES);
  expect(readFileSync(starts, 'utf8')).toBe('start\n');
});

test.each([
  'No usable sandbox!',
  'The SUID sandbox helper binary was found, but is not configured correctly.',
  'Failed to move to new namespace: errno = Operation not permitted',
])('"%s" is found ahead of a long stack trace', async (words) => {
  const message = await failureOf(`echo '${words}' >&2; seq -f '#%g 0x55d0c0c2a1b2 frame' 300 >&2; exit 134`);
  expect(message).toMatch(SANDBOX_FIXES);
  expect(message).toContain(words);
  expect(message).not.toContain('0x55');
});

test('a wrapper that closes the debugging pipe is named as the cause', async () => {
  expect(await failureOf(`exec ${CHROMIUM} "$@" 3<&- 4>&-`)).toMatch(/descriptors 3 and 4.*--cdp/);
});

test.runIf(process.platform === 'linux')('a display that is not there gets --headless', async () => {
  const script = `${without('--headless')}\nunset DISPLAY WAYLAND_DISPLAY\nexec ${CHROMIUM} --ozone-platform=x11 "$@"`;
  expect(await failureOf(script)).toContain('Add --headless');
});

test('a start that the system refuses lets go of the profile', async () => {
  const profile = temporaryFolder();
  await expect(launchBrowser({ browser: CHROMIUM, profile, browserArgs: ['\0'] })).rejects.toThrow('did not start');
  expect(readdirSync(profile)).toEqual([]);
});

test('any other failure shows its last words', async () => {
  expect(await failureOf('seq 1000 >&2; echo out of luck >&2; exit 1')).toMatch(/--browser\.\n.{1,600}out of luck$/s);
});
