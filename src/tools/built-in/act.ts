import { defineTool } from '../define-tool.js';
import { withCollectedRows } from '../page/collected-rows.js';
import { displaySteps } from '../page/display-steps.js';
import { assertValidSteps, runSteps } from '../page/steps.js';
import { latestSnapshotText } from '../page/tab-queue.js';
import { stepsSchema, stringifyStepValues } from '../saved/recipe/steps.js';
import { withRecording } from '../saved/recording.js';

/** The built-in tool that clicks and types in a tab, step by step. */
export const actTool = defineTool({
  name: 'webmcp_act',
  title: 'Act on a page',
  description:
    'Clicks and types as a person would, where the site has no tool for the job. Runs the steps in order, stops at the first that fails, and answers with what changed, so you need not read again.',
  inputSchema: {
    type: 'object',
    properties: {
      steps: {
        ...stepsSchema({
          target: {
            description:
              'A reference such as e12, the whole name or text of one element, css=selector, or a point: at 50,60. Without it, fill, type and press use the focus.',
          },
          value: {
            description:
              'fill: the text (a date as 2026-03-31). type: keys to add at the caret or end. select: the option. press: a key, as Enter or Control+A. click: keys to hold, as Shift. drag: where to, as a target. scroll: up, down, left, right, top or bottom. upload: a path. wait: the text to wait for. collect, which gives all rows of the target list or table: its Next or Load more control, or none to scroll.',
          },
          optional: { description: 'Skip it if the target is absent.' },
          answer: { description: 'For a prompt() that it opens.' },
        }),
        minItems: 1,
      },
    },
    required: ['steps'],
  },
  annotations: { destructiveHint: true, openWorldHint: true },
  scope: 'tab',
  needs: 'act',
  role: 'actsInPages',
  route: { id: 'actOnPage', path: 'act' },
  repairInput: stringifyStepValues,
  check: ({ steps }) => assertValidSteps(steps),
  displayInput: (input, { page, publicSteps }) => displaySteps(input, latestSnapshotText(page), publicSteps),
  handler: ({ steps }, context) => withCollectedRows(withRecording(context), steps, (each) => runSteps(each, steps)),
});
