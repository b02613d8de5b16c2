// Turning plugins and themes on and off. Names reach PHP through the environment, so they are never part of its code.
import type { IdentifiedAddon } from '../../../protocol/playground/addons.js';
import activateScript from '../php/activate.php';
import deactivateScript from '../php/deactivate.php';
import { formatPhpError, isFatalPhpError } from '../worker/php-errors.js';
import type { PhpScript } from '../worker/protocol.js';
import type { PhpWorker } from './php-worker.js';

/** The main files of the plugins that were turned off, and of those that are still active. */
export interface DeactivationResult {
  deactivated: string[];
  active: string[];
}

/** Activates a plugin or a theme. Resolves to the reason if that fails. */
export async function activateAddon(
  worker: PhpWorker,
  { kind, slug, main }: IdentifiedAddon,
): Promise<string | undefined> {
  const env = { KIND: kind, SLUG: slug, MAIN: main };
  const refusal = await runJsonScript<string>(worker, {
    code: activateScript,
    env,
    purpose: `activating ${slug}`,
  }).catch((cause: Error) => cause.message);
  return refusal ? `The ${kind} "${slug}" could not be activated. ${refusal}` : undefined;
}

/** Turns off one plugin, or all without a name. No plugin's code runs. */
export function deactivatePlugins(worker: PhpWorker, plugin = '', signal?: AbortSignal): Promise<DeactivationResult> {
  return runJsonScript(
    worker,
    { code: deactivateScript, env: { PLUGIN: plugin }, purpose: 'turning plugins off' },
    signal,
  );
}

/**
 * Runs a script that prints its answer as a line `pagewire:<JSON>`. The site's own code may print anything around it.
 */
async function runJsonScript<Answer>(worker: PhpWorker, script: PhpScript, signal?: AbortSignal): Promise<Answer> {
  const { text, logged } = await worker.runJob('run', script, signal);
  const [, answer] = /^pagewire:(.*)$/m.exec(text) ?? [];
  if (answer) return JSON.parse(answer);
  const fatal = logged.findLast(isFatalPhpError);
  const words = new DOMParser().parseFromString(text, 'text/html').body.textContent?.trim().slice(0, 500);
  throw new Error(fatal ? formatPhpError(fatal).split('\n')[0] : `WordPress stopped. ${words}`);
}
