// Debian's Redmine on loopback, with data of its own in a temporary folder. The system's own instance is not touched.
import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { freePort } from './harness.mjs';

const INSTALLED = '/usr/share/redmine';
const SERVER = fileURLToPath(new URL('redmine-server.rb', import.meta.url));

/** The package's own Gemfile has no web server, and has SQLite only for a user who may read the system's settings. */
const GEMFILE = `eval_gemfile '${INSTALLED}/Gemfile'
gem 'webrick'
gem 'sqlite3' if dependencies.none? { |dependency| dependency.name == 'sqlite3' }
`;

export const HOW_TO_INSTALL_REDMINE =
  'sudo apt-get install --no-install-recommends redmine redmine-sqlite ruby-webrick';

export const hasRedmine = () => existsSync(`${INSTALLED}/Gemfile`);

/** Writes an instance's settings, and gives the environment in which Redmine uses them. */
function writeInstance(folder) {
  for (const name of ['config', 'files', 'log', 'tmp']) mkdirSync(join(folder, name));
  const database = { production: { adapter: 'sqlite3', database: join(folder, 'redmine.sqlite'), timeout: 5000 } };
  writeFileSync(join(folder, 'config/database.yml'), JSON.stringify(database));
  writeFileSync(join(folder, 'config/secret_key.txt'), randomUUID());
  writeFileSync(join(folder, 'Gemfile'), GEMFILE);
  return {
    PATH: process.env.PATH,
    HOME: folder,
    LANG: 'C.UTF-8',
    RAILS_ENV: 'production',
    RAILS_SERVE_STATIC_FILES: '1',
    BUNDLE_GEMFILE: join(folder, 'Gemfile'),
    // Debian's Redmine takes an instance's folder as a path from /usr/share/redmine/instances.
    REDMINE_INSTANCE: `../../../..${folder}`,
  };
}

export async function startRedmine() {
  const folder = mkdtempSync(join(tmpdir(), 'pagewire-redmine-'));
  const [port, password] = [await freePort(), randomUUID()];
  const options = { cwd: folder, env: writeInstance(folder), stdio: ['ignore', 'pipe', 'pipe'] };
  const server = spawn('/usr/bin/ruby', [SERVER, `${port}`, password], options);
  let errors = '';
  server.stderr.on('data', (chunk) => {
    errors += chunk;
  });
  const ended = once(server, 'close').finally(() => rmSync(folder, { recursive: true, force: true }));
  const close = async () => {
    server.kill('SIGKILL');
    await ended;
  };
  for await (const line of createInterface(server.stdout))
    if (line === 'Listening') return { url: `http://127.0.0.1:${port}/`, login: 'admin', password, close };
  await ended;
  throw new Error(`Redmine did not start. It needs: ${HOW_TO_INSTALL_REDMINE}\n${errors}`);
}
