import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { zipSync } from 'fflate';

const CACHE = resolve('.cache/wordpress');
const KEYRING = '/usr/share/keyrings/debian-archive-keyring.gpg';
const PACKAGES = ['wordpress', 'wordpress-theme-twentytwentyfive', 'libphp-phpmailer', 'libjs-underscore'];

const run = (command, ...args) => execFileSync(command, args, { cwd: CACHE, encoding: 'utf8', stdio: 'pipe' });

/** The packaged release has no abilities, and no test asks wordpress.org. Debian has a current one. */
export const canGetTodaysWordPress =
  existsSync('/etc/debian_version') && /^ID=debian$/m.test(readFileSync('/etc/os-release', 'utf8'));

/** The WordPress of Debian's testing suite, as the zip of a release. Nothing is installed on the machine. */
export function todaysWordPress() {
  const zip = join(CACHE, 'release.zip');
  if (existsSync(zip)) return readFileSync(zip);
  rmSync(CACHE, { recursive: true, force: true });
  mkdirSync(join(CACHE, 'lists/partial'), { recursive: true });
  const mirrors = run('apt-get', 'indextargets', '--no-release-info', '--format', '$(REPO_URI)').split('\n');
  writeFileSync(
    join(CACHE, 'sources.list'),
    `deb [signed-by=${KEYRING}] ${mirrors.find((each) => each.endsWith('/debian/'))} testing main`,
  );
  const own = {
    'Etc::sourcelist': `${CACHE}/sources.list`,
    'Etc::sourceparts': '-',
    'State::lists': `${CACHE}/lists`,
    Cache: CACHE,
  };
  const apt = (...args) =>
    run('apt-get', ...Object.entries(own).flatMap(([name, value]) => ['-o', `Dir::${name}=${value}`]), ...args);
  apt('update');
  apt('download', ...PACKAGES.map((name) => `${name}/testing`));
  for (const name of readdirSync(CACHE).filter((each) => each.endsWith('.deb'))) run('dpkg-deb', '-x', name, 'root');

  const root = join(CACHE, 'root/usr/share/wordpress');
  // Debian's own configuration reads /etc, and links to libraries that are not needed here lead nowhere.
  const isWanted = (path) =>
    path !== 'wp-config.php' && statSync(join(root, path), { throwIfNoEntry: false })?.isFile();
  const paths = readdirSync(root, { recursive: true }).filter(isWanted);
  const entries = paths.map((path) => [`wordpress/${path}`, readFileSync(join(root, path))]);
  writeFileSync(zip, zipSync(Object.fromEntries(entries), { level: 0 }));
  return readFileSync(zip);
}
