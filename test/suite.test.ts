import { existsSync, readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { QUICK_TESTS, SLOWEST_TESTS } from './suite.mjs';

/** Folders of src/ whose subfolders are separate parts, each of which needs a quick test of its own. */
const GROUPS = ['apps', 'drivers', 'fronts', 'sources', 'tools'];

const foldersIn = (path) =>
  readdirSync(path, { withFileTypes: true }).flatMap((entry) => (entry.isDirectory() ? entry.name : []));

test('test/suite.mjs has a quick test for every folder of src/', () => {
  const folders = foldersIn('src').flatMap((name) =>
    GROUPS.includes(name) ? foldersIn(`src/${name}`).map((part) => `${name}/${part}`) : name,
  );
  const covered = Object.keys(QUICK_TESTS).filter((folder) => QUICK_TESTS[folder].length);
  expect(covered.sort()).toEqual(folders.sort());
});

test('every file that test/suite.mjs names exists', () => {
  const named = [...Object.values(QUICK_TESTS).flat(), ...SLOWEST_TESTS];
  expect(named.filter((file) => !existsSync(file))).toEqual([]);
});
