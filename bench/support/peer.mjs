import { execSync } from 'node:child_process';
import { existsSync, mkdirSync } from 'node:fs';
import { resolve } from 'node:path';

/** Installs another project's package for a comparison, apart from our own packages, and gives its folder. */
export function installPeer(name, version) {
  const cwd = resolve('.cache/peers', `${name.replace('/', '+')}@${version}`);
  if (!existsSync(`${cwd}/package-lock.json`)) {
    mkdirSync(cwd, { recursive: true });
    execSync(`npm install --prefix . --ignore-scripts ${name}@${version}`, { cwd, stdio: ['ignore', 2, 2] });
  }
  return resolve(cwd, 'node_modules', name);
}
