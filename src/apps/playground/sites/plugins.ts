// Turning plugins and themes on and off. Names reach PHP through the environment, so they are never part of its code.
import type { KnownAddon } from '../../../protocol/playground/addons.js';
import activateScript from '../php/activate.php';
import deactivateScript from '../php/deactivate.php';
import { isFatal, lineOf } from '../worker/php-errors.js';
import type { Script } from '../worker/protocol.js';
import type { Engine } from './engine.js';

export interface Deactivation {
  deactivated: string[];
  active: string[];
}

/** Resolves to why it is not active, if it is not. */
export async function activate(engine: Engine, { kind, slug, main }: KnownAddon): Promise<string | undefined> {
  const env = { KIND: kind, SLUG: slug, MAIN: main };
  const refusal = await answerOf<string>(engine, { code: activateScript, env, purpose: `activating ${slug}` }).catch(
    (cause: Error) => cause.message,
  );
  return refusal ? `The ${kind} "${slug}" could not be activated. ${refusal}` : undefined;
}

export function deactivate(engine: Engine, plugin = '', signal?: AbortSignal): Promise<Deactivation> {
  return answerOf(engine, { code: deactivateScript, env: { PLUGIN: plugin }, purpose: 'turning plugins off' }, signal);
}

/** The site's own code may print anything around the line with the answer. */
async function answerOf<Answer>(engine: Engine, script: Script, signal?: AbortSignal): Promise<Answer> {
  const { text, logged } = await engine.do('run', script, signal);
  const [, answer] = /^pagewire:(.*)$/m.exec(text) ?? [];
  if (answer) return JSON.parse(answer);
  const fatal = logged.findLast(isFatal);
  const words = new DOMParser().parseFromString(text, 'text/html').body.textContent?.trim().slice(0, 500);
  throw new Error(fatal ? lineOf(fatal).split('\n')[0] : `WordPress stopped. ${words}`);
}
