import { MAX_SCRIPT_LENGTH } from '../../core/evaluation.js';
import type { JsonObject } from '../../util/json.js';
import { requireAutomation } from '../context.js';
import { defineTool } from '../define-tool.js';
import { describeScriptEnd } from '../page/script-end.js';
import { runAction } from '../page/steps.js';
import { actTool } from './act.js';
import { navigateTool } from './navigate.js';
import { openPageTool } from './open-page.js';

/** What other browser tools call the script. */
const OTHER_NAMES = ['function', 'expression', 'code'];

/** The built-in tool that runs an agent's JavaScript in a tab. */
export const evaluateTool = defineTool({
  name: 'webmcp_evaluate',
  title: 'Run a script',
  description:
    'Runs JavaScript in the page, with top-level await. Answers with its last value and what changed. Elements come back as references; in a script, $e12 is the element e12.',
  inputSchema: {
    type: 'object',
    properties: {
      script: { type: 'string', minLength: 1, maxLength: MAX_SCRIPT_LENGTH },
      frame: { type: 'string', description: "Part of an iframe's URL, or a reference in it." },
    },
    required: ['script'],
  },
  annotations: { destructiveHint: true, openWorldHint: true },
  scope: 'tab',
  needs: 'act',
  needsDebug: true,
  deniedWith: [actTool, navigateTool, openPageTool],
  route: { id: 'evaluateScript', path: 'evaluate' },
  repairInput,
  async handler({ script, frame }, context) {
    const evaluate = requireAutomation(context, 'evaluate');
    let hasFailed = false;
    const outcome = await runAction(context, async () => {
      const { end, report } = await evaluate(script, frame?.trim());
      hasFailed = end.kind !== 'returned';
      return { lead: describeScriptEnd(end, script), report };
    });
    return hasFailed ? { status: 'error', errorText: `${outcome.output}` } : outcome;
  },
});

function repairInput(input: JsonObject): JsonObject {
  const key = 'script' in input ? undefined : OTHER_NAMES.find((name) => name in input);
  if (!key) return input;
  const { [key]: script, ...rest } = input;
  return { ...rest, script };
}
