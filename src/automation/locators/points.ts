// Resolves a target such as `at 50,60` to the element that is there, however deep in frames.
import type { Point } from '../../core/actionability.js';
import { StepFailure } from '../../core/automation.js';
import type { DriverFrame } from '../../core/driver-frame.js';
import type { AutomationContext } from '../context.js';
import { withReferences } from '../references.js';

/** The `ElementHandle` of a target that is a point. */
interface ElementAtPoint {
  frame: DriverFrame;
  id: number;
  point: Point;
  line: string;
  note: string;
}

/** The element at a point of the window. It fails where the site rules leave out the frame that is there. */
export async function findByPoint(context: AutomationContext, inWindow: Point): Promise<ElementAtPoint> {
  const subject = `The point ${inWindow.x},${inWindow.y}`;
  for (let [frame, point] = [context.mainFrame(), inWindow]; ; ) {
    if (frame.isPdf) throw new StepFailure(`${subject} is on a PDF, where a step can't use the mouse.`);
    const current = frame;
    // A closed shadow root may hold a frame, or a form that awaits the person.
    await context.waitForAnswer(async () => context.driver.inspectDocument?.(current));
    const match = await context.call(frame, 'locatePoint', point);
    if ('outside' in match) {
      if (frame !== context.mainFrame()) throw new StepFailure(`${subject} is on the border of a frame.`);
      const size = `${match.outside.width} by ${match.outside.height} CSS pixels`;
      throw new StepFailure(`${subject} is outside the window, which is ${size}. Scroll first to reach other parts.`);
    }
    const { id, line, inFrame, isFrame } = match;
    const childId = inFrame && (await context.waitForAnswer(() => context.driver.contentFrameId(current, id)));
    if (!inFrame || (childId === undefined && !isFrame))
      return { frame, id, point, line, note: `${subject} is on ${withReferences(frame, line)}.` };
    const child = context.driver.frame(childId ?? '');
    if (!child || child.isUnreadable)
      throw new StepFailure(`${subject} is on a frame that is empty, or can't be read.`);
    if (!context.allowsFrame(child))
      throw new StepFailure(`${subject} is on a frame that ${context.allowedBy} leaves out.`);
    [frame, point] = [child, inFrame];
  }
}
