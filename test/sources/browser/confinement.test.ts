// Scripts stand in for snapd and Flatpak, around the real Chromium. Neither of the two is run.
import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import fc from 'fast-check';
import { afterAll, afterEach, beforeAll, describe, expect, test, vi } from 'vitest';
import { detectConfinement, parseWrapperScript } from '../../../src/sources/browser/confinement.js';
import { persistentProfilePath } from '../../../src/sources/browser/data-folder.js';
import { findBrowser } from '../../../src/sources/browser/find-browser.js';
import { launchBrowser } from '../../../src/sources/browser/launch.js';
import { CHROMIUM, OFFLINE_FLAGS } from '../../support/chromium.js';
import { startSite } from '../../support/site.js';
import { temporaryFolder } from '../../support/temporary-folder.js';
import { COUNTER, count, writeScript } from './launcher-scripts.js';

const ID = 'org.chromium.Chromium';
/** Browsers that are found ahead of a Flatpak, whatever the PATH is. */
const HAS_EARLIER_PLACE = ['/opt/google/chrome/chrome', '/snap/bin/chromium', '/var/lib/snapd/snap/bin/chromium'].some(
  existsSync,
);
let site, url;
beforeAll(async () => {
  site = await startSite();
  url = site.page(COUNTER);
});
afterAll(() => site.close());
afterEach(() => vi.unstubAllEnvs());

/** Starts Chromium only on a profile that matches `writable`, and notes the profile. */
const confined = (writable) => `for flag; do case "$flag" in --user-data-dir=*) profile="\${flag#*=}" ;; esac; done
case "$profile" in ${writable}) ;; *) echo "Permission denied: $profile" >&2; exit 21 ;; esac
echo "$profile" > "$HOME/last-profile"
unset TMPDIR
exec ${CHROMIUM} "$@"`;

function newMachine() {
  const root = temporaryFolder();
  const home = join(root, 'home');
  mkdirSync(home);
  vi.stubEnv('HOME', home);
  vi.stubEnv('XDG_DATA_HOME', join(home, '.local/share'));
  vi.stubEnv('CHROME_PATH', undefined);
  return { root, home };
}

function ubuntuWrapper(root) {
  const command = join(root, 'snap/bin/chromium');
  const body = `[ -x ${command} ] || { echo "$0 requires the chromium snap" >&2; exit 1; }\nexec ${command} "$@"`;
  return writeScript(join(root, 'bin/chromium-browser'), body);
}

function installSnap({ root, home }) {
  mkdirSync(join(root, 'snap/bin'), { recursive: true });
  symlinkSync(writeScript(join(root, 'bin/snap'), confined('"$HOME"/[!.]*')), join(root, 'snap/bin/chromium'));
  return { browser: ubuntuWrapper(root), data: join(home, 'snap/chromium/common/pagewire') };
}

function installFlatpak({ root, home }) {
  const writable = `"$HOME"/.var/app/${ID}/*|"$HOME"/Documents/*`;
  const info = `case "\${2#--file-access=}" in ${writable}) echo read-write ;; *) echo hidden ;; esac`;
  const flatpak = writeScript(
    join(root, 'bin/flatpak'),
    `if [ "$1" = info ]; then ${info}; exit; fi\nshift 4\n${confined(writable)}`,
  );
  const exported = join(home, '.local/share/flatpak/exports/bin', ID);
  writeScript(exported, `exec ${flatpak} run --branch=stable --arch=x86_64 ${ID} "$@"`);
  return { browser: exported, data: join(home, '.var/app', ID, 'data/pagewire') };
}

describe.runIf(process.platform === 'linux').each([
  ['a snap', installSnap],
  ['a Flatpak', installFlatpak],
])('%s', (_, install) => {
  test('is found, and gets a throw-away profile that it can write to and that is cleaned up', async () => {
    const machine = newMachine();
    const { browser, data } = install(machine);
    const path = process.env.PATH;
    vi.stubEnv('PATH', join(machine.root, 'bin'));
    expect(findBrowser(install === installFlatpak && HAS_EARLIER_PLACE ? ID : undefined)).toBe(browser);
    vi.stubEnv('PATH', path);
    mkdirSync(join(data, 'pagewire-profile-99999999-abandoned'), { recursive: true });
    const { downloads, close } = await launchBrowser({ browser, headless: true, browserArgs: OFFLINE_FLAGS });
    await close();
    expect(join(downloads, '..')).toBe(join(data, 'downloads'));
    expect(dirname(readFileSync(join(machine.home, 'last-profile'), 'utf8'))).toBe(data);
    expect(readdirSync(data)).toEqual([]);
  });

  test('refuses a profile out of its reach, and keeps logins in the one that it suggests', async () => {
    const machine = newMachine();
    const { browser } = install(machine);
    const countIn = (profile) => count(url, ['--browser', browser, '--profile', profile]);
    symlinkSync(temporaryFolder(), join(machine.home, 'link'));
    let suggested;
    for (const profile of [join(machine.home, '.hidden/work'), temporaryFolder(), join(machine.home, 'link/work')]) {
      const { code, stderr } = await countIn(profile);
      expect([code, stderr]).toEqual([3, expect.stringContaining(`can't keep a profile in "${profile}"`)]);
      suggested = /--profile "(.+?)"/.exec(stderr)[1];
    }
    expect(existsSync(join(machine.home, 'last-profile'))).toBe(false);
    expect((await countIn(suggested)).stdout).toContain('call 1');
    expect((await countIn(suggested)).stdout).toContain('call 2');
    expect((await countIn(join(machine.home, 'Documents/.work'))).stdout).toContain('call 1');
  });

  test("has the playground's profile in its own folder, unless one that it can reach is saved already", async () => {
    const machine = newMachine();
    const { browser, data } = install(machine);
    mkdirSync(join(machine.home, '.local/share/pagewire/saved'), { recursive: true });
    expect(await persistentProfilePath(browser, 'saved')).toBe(join(data, 'saved'));
    vi.stubEnv('XDG_DATA_HOME', join(machine.home, 'Documents'));
    const saved = join(machine.home, 'Documents/pagewire/saved');
    mkdirSync(saved, { recursive: true });
    expect(await persistentProfilePath(browser, 'saved')).toBe(saved);
    expect(await persistentProfilePath(browser, 'new')).toBe(join(data, 'new'));
  });
});

describe.runIf(process.platform === 'linux')('finding', () => {
  test("Ubuntu's wrapper without its snap is passed over, or explained if it was chosen", async () => {
    const { root } = newMachine();
    const browser = ubuntuWrapper(root);
    const edge = writeScript(join(root, 'bin/microsoft-edge'), '');
    vi.stubEnv('PATH', join(root, 'bin'));
    expect(findBrowser()).toBe(edge);
    await expect(launchBrowser({ browser })).rejects.toThrow('snap install chromium');
  });

  test('a link or an alias leads to the snap', () => {
    const machine = newMachine();
    installSnap(machine);
    symlinkSync('chromium', join(machine.root, 'snap/bin/alias'));
    symlinkSync('../snap/bin/alias', join(machine.root, 'bin/web'));
    expect(detectConfinement(join(machine.root, 'bin/web'))).toMatchObject({ kind: 'snap', name: 'chromium' });
  });

  test("an ordinary browser keeps pagewire's usual data folder", async () => {
    const { root, home } = newMachine();
    const browser = writeScript(join(root, 'chrome'), 'exec /opt/chrome "$@"');
    expect(await persistentProfilePath(browser, 'p')).toBe(join(home, '.local/share/pagewire/p'));
  });
});

test('a wrapper is read by what it runs, not by what it mentions', () => {
  const name = fc.stringMatching(/^[a-z][a-z\d-]{0,12}$/);
  const mention = fc.constantFrom('# exec ', '#', 'echo ', 'test -x ', 'OTHER=');
  fc.assert(
    fc.property(name, name, mention, fc.constantFrom('', 'exec ', '\texec '), (ran, named, aside, start) => {
      const noise = `#!/bin/sh\n${aside}/snap/bin/${named}\n${aside}flatpak run a.b.${named}\n`;
      expect(parseWrapperScript(noise)).toBeUndefined();
      for (const command of [`"/snap/bin/${ran}"`, `snap run ${ran}.app`])
        expect(parseWrapperScript(`${noise}${start}${command} "$@"`)).toMatchObject({ kind: 'snap', name: ran });
      expect(parseWrapperScript(`${noise}${start}flatpak run --command=x a.b.${ran} "$@"`)?.name).toBe(`a.b.${ran}`);
    }),
  );
});
