import { defineTool } from '../define-tool.js';
import { pageHeading } from '../page/snapshots.js';

/** The built-in tool that gives a picture of a tab. */
export const screenshotTool = defineTool({
  name: 'webmcp_screenshot',
  title: 'Take a screenshot',
  description: "Gives a picture of what a tab's window shows.",
  inputSchema: { type: 'object' },
  annotations: { readOnlyHint: true },
  scope: 'tab',
  needs: 'read',
  route: { id: 'takeScreenshot', path: 'screenshot' },
  async handler(_, context) {
    const { imageType: mimeType = 'image/jpeg' } = context.session.preferences;
    const data = await context.automation.screenshot(mimeType);
    const content = [
      { type: 'image', data, mimeType },
      { type: 'text', text: pageHeading(context) },
    ];
    return { status: 'completed', output: { content } };
  },
});
