import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { afterAll, afterEach, expect } from 'vitest';
import { withPageAccess } from '../../automation/steps.js';
import { textOf } from '../../support/pagewire.js';
import { sharedBridge } from '../../support/shared-bridge.js';

export const takes = (...names) => ({
  type: 'object',
  properties: Object.fromEntries(names.map((name) => [name, { type: 'string' }])),
});

/** What a person would write by hand. */
export const fileOf = (name, url, steps, more = {}) => ({
  format: 'pagewire-saved-tool',
  version: 1,
  name,
  description: `About ${name}.`,
  url,
  steps,
  ...more,
});

export function write(folder, path, content) {
  const file = join(folder, path);
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(
    file,
    typeof content === 'string' || Buffer.isBuffer(content) ? content : JSON.stringify(content, null, 2),
  );
  return file;
}

export const filesIn = (folder) =>
  readdirSync(folder, { recursive: true, withFileTypes: true }).flatMap((entry) =>
    entry.isFile() ? join(entry.path, entry.name) : [],
  );

/** What an agent does with saved tools, through a client's `call`. */
export function withSaving(mcp, folder) {
  const answer = async (isError, ...request) => {
    const result = await mcp.call(...request);
    expect(Boolean(result.isError), textOf(result)).toBe(isError);
    return textOf(result);
  };
  const recipe = (name, url, steps, inputSchema) => ({ name, description: `About ${name}.`, url, steps, inputSchema });
  const pathOf = (name) => filesIn(folder).find((file) => file.endsWith(`${name}.json`));
  return Object.assign(withPageAccess(mcp), {
    folder,
    pathOf,
    save: (...parts) => answer(false, 'webmcp_save_tool', recipe(...parts)),
    refusal: (...parts) => answer(true, 'webmcp_save_tool', recipe(...parts)),
    run: (name, input = {}) => answer(false, 'webmcp_call_tool', { name, arguments: input }),
    fail: (name, input = {}) => answer(true, 'webmcp_call_tool', { name, arguments: input }),
    stored: (name) => JSON.parse(readFileSync(pathOf(name), 'utf8')),
  });
}

/** One server for a whole file. Each test starts with an empty folder. */
export function sharedSaver(args = [], options = {}) {
  const folder = mkdtempSync(join(tmpdir(), 'pw-'));
  const clear = () => rmSync(folder, { recursive: true, force: true });
  const agent = withSaving(sharedBridge(['--site-tools', folder, ...args], options), folder);
  afterEach(() => {
    clear();
    mkdirSync(folder);
  });
  afterAll(clear);
  return agent;
}
