import { readFile, stat } from 'node:fs/promises';
import { messageOf, PagewireError } from '../../core/errors.js';
import { MAX_BLUEPRINT_SIZE } from '../../core/limits.js';
import { isObject, type JsonObject } from '../../core/tool.js';

/** Only its JSON is checked here. The runtime checks its steps, and the tab reports what it finds. */
export async function readBlueprint(typed: string): Promise<JsonObject> {
  const path = typed.trim();
  try {
    if (/^https?:/i.test(path)) throw new Error('it has to be a file on this machine, so download it first');
    if ((await stat(path)).size > MAX_BLUEPRINT_SIZE) throw new Error(`it is over ${MAX_BLUEPRINT_SIZE} bytes`);
    // The decoder drops a byte order mark.
    const blueprint: unknown = JSON.parse(new TextDecoder().decode(await readFile(path)));
    if (isObject(blueprint)) return blueprint;
    throw new Error('it is not a JSON object');
  } catch (cause) {
    const fix =
      'Give a UTF-8 JSON file such as {"steps": [{"step": "setSiteOptions", "options": {"blogname": "Shop"}}]}';
    throw new PagewireError('invalid_input', `--blueprint ${path} can't be used: ${messageOf(cause)}. ${fix}.`);
  }
}
