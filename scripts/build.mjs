// Builds dist/ from the entries in scripts/bundles/. `--no-types` skips the declarations.
import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { build } from 'esbuild';

const { version } = JSON.parse(readFileSync('package.json', 'utf8'));
const shared = { bundle: true, minify: true, target: 'es2022', metafile: true, legalComments: 'none' };

rmSync('dist', { recursive: true, force: true });
const inputs = [];
for (const file of readdirSync('scripts/bundles')) {
  const { default: bundles } = await import(`./bundles/${file}`);
  for (const options of bundles) {
    const define = { PAGEWIRE_VERSION: JSON.stringify(version), ...options.define };
    const { metafile } = await build({ ...shared, ...options, define });
    inputs.push(...Object.keys(metafile.inputs));
  }
}

// Libraries are bundled, so their licences have to travel in dist/.
const libraries = new Set(inputs.flatMap((path) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []));
const notices = [...libraries].sort().map((folder) => {
  const { name, version, license } = JSON.parse(readFileSync(`${folder}/package.json`, 'utf8'));
  const file = readdirSync(folder).find((entry) => /^licen[cs]e/i.test(entry));
  return `${name} ${version} (${license})\n\n${file ? readFileSync(`${folder}/${file}`, 'utf8') : ''}`;
});
writeFileSync('dist/THIRD-PARTY-LICENSES.txt', notices.join(`\n${'-'.repeat(80)}\n`));

if (!process.argv.includes('--no-types')) {
  // TypeScript 7 is five times as quick. Version 5 stays for its API, which the import rules and some tests use.
  const tsc = 'node_modules/typescript-native/bin/tsc';
  execFileSync(process.execPath, [tsc, '--emitDeclarationOnly', '--noCheck'], { stdio: 'inherit' });
}
