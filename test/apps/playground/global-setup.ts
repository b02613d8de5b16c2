import { ensureRuntime } from '../../../src/sources/playground/set-up.js';

/** Downloads PHP and WordPress once, outside any test's time limit. If that fails, only the playground's tests do. */
export default async function setup() {
  await ensureRuntime({ report: console.error }).catch((error) => console.error(error.message));
}
