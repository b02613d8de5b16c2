// Runs before each test file. It gives the file the environment that its worker began with, and new instances of the
// project's own modules, so that no file depends on which one ran before it.
import { vi } from 'vitest';

const KEY = Symbol.for('pagewire.test.firstEnvironment');
globalThis[KEY] ??= { ...process.env };

vi.useRealTimers();
vi.unstubAllGlobals();
vi.unstubAllEnvs();
for (const name of Object.keys(process.env)) if (!(name in globalThis[KEY])) delete process.env[name];
Object.assign(process.env, globalThis[KEY]);
vi.resetModules();
