import { StepFailure } from '../../core/automation.js';
import { PagewireError } from '../../core/errors.js';
import { MAX_TARGET_LENGTH } from '../../core/target.js';
import { defineTool } from '../define-tool.js';
import { describeScreenshot } from '../page/describe-screenshot.js';
import { pageHeading } from '../page/snapshots.js';

/** The built-in tool that gives a picture of a tab. */
export const screenshotTool = defineTool({
  name: 'webmcp_screenshot',
  title: 'Take a screenshot',
  description: "Gives a picture of what a tab's window shows.",
  inputSchema: {
    type: 'object',
    properties: {
      target: {
        type: 'string',
        maxLength: MAX_TARGET_LENGTH,
        description: 'Only this element: e12, a name, css=.card.',
      },
      full: { type: 'boolean', description: 'The whole page.' },
      labels: { type: 'boolean', description: "Draws in controls' references." },
    },
  },
  annotations: { readOnlyHint: true },
  scope: 'tab',
  needs: 'read',
  route: { id: 'takeScreenshot', path: 'screenshot' },
  check({ target, full }) {
    if (full && target?.trim())
      throw new PagewireError('invalid_input', 'Give target for all of one element, or full for the page, not both.');
  },
  async handler({ target, full, labels }, context) {
    const { imageType: mimeType = 'image/jpeg' } = context.session.preferences;
    const options = { target: target?.trim() || undefined, full, labels };
    try {
      const screenshot = await context.automation.screenshot(mimeType, options);
      const content = [
        ...screenshot.pictures.map(({ data }) => ({ type: 'image', data, mimeType })),
        { type: 'text', text: [pageHeading(context), ...describeScreenshot(screenshot, options)].join('\n') },
      ];
      return { status: 'completed', output: { content } };
    } catch (cause) {
      // The candidates are the page's text, so they go into a result, which is marked as untrusted.
      if (cause instanceof StepFailure) return { status: 'error', errorText: cause.message };
      throw cause;
    }
  },
});
