import { readFile, stat } from 'node:fs/promises';
import { basename } from 'node:path';
import { PagewireError } from '../../core/errors.js';
import { errorMessage } from '../../util/error-message.js';
import { isObject, type JsonObject, parseExactJson } from '../../util/json.js';
import { decodeTextFile } from '../../util/node/text-file.js';

/** The most bytes in a Blueprint file. */
export const MAX_BLUEPRINT_SIZE = 16_777_216;

/**
 * Reads the file that `--blueprint` names. Only its JSON is checked here: the runtime checks its steps, and the tab
 * reports the result.
 */
export async function readBlueprint(typed: string): Promise<JsonObject> {
  const path = typed.trim();
  const refusal = (causeAndFix: string): PagewireError =>
    new PagewireError('invalid_input', `--blueprint ${path} can't be used: ${causeAndFix}`);
  try {
    if (/^https?:/i.test(path)) throw new Error('it has to be a file on this machine, so download it first');
    if ((await stat(path)).size > MAX_BLUEPRINT_SIZE) throw new Error(`it is over ${MAX_BLUEPRINT_SIZE} bytes`);
    const blueprint = parseExactJson(decodeTextFile(basename(path), await readFile(path)));
    if (!isObject(blueprint)) throw new Error('it is not a JSON object');
    return blueprint;
  } catch (cause) {
    if (cause instanceof PagewireError) throw refusal(cause.message);
    const fix =
      'Give a UTF-8 JSON file such as {"steps": [{"step": "setSiteOptions", "options": {"blogname": "Shop"}}]}';
    throw refusal(`${errorMessage(cause)}. ${fix}.`);
  }
}
