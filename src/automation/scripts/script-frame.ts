// Chooses the document in which a script runs, and checks that it may.
import { parseReference } from '../../core/automation.js';
import type { DriverFrame } from '../../core/driver-frame.js';
import { PagewireError } from '../../core/errors.js';
import { frameAddress } from '../../core/frame.js';
import { debuggingDenial } from '../../core/url-policy.js';
import { truncate } from '../../util/text.js';
import type { AutomationContext } from '../context.js';
import { findPart } from '../locators/locator.js';

const MAX_LISTED_FRAMES = 20;
/** Another pagewire's server is not among the policy's own. */
const SERVED_INSPECTOR = 'body > pagewire-inspector[fullscreen]:only-child';

/** The error for a script that was refused. `cause` is a sentence. */
export function scriptNotRunError(cause: string, code: PagewireError['code'] = 'invalid_input'): PagewireError {
  return new PagewireError(code, `The script was not run. ${cause}`);
}

/** The frame with this text in its address, or the one that an element is in or, as an `<iframe>`, shows. */
export async function findFrame(context: AutomationContext, given: string): Promise<DriverFrame> {
  const name = given.replace(/^\$/, '');
  if (/^(top|main)$/i.test(name)) return context.mainFrame();
  if (parseReference(name) !== undefined) {
    const { frame, id } = await findPart(context, name);
    const shown = await context.waitForAnswer(() => context.contentFrame(frame, id));
    return shown ?? frame;
  }
  const children = context.driver.frames().filter((frame) => frame !== context.mainFrame() && context.canReach(frame));
  // A small number is meant as an index, and would be found in any address.
  const text = /^\d{1,3}$/.test(name) ? undefined : name.toLowerCase();
  const matches = children.filter(({ facts }) => text && facts.url.toLowerCase().includes(text));
  if (matches[0] && matches.length === 1) return matches[0];
  const lines = (matches.length ? matches : children)
    .slice(0, MAX_LISTED_FRAMES)
    .map(({ facts }) => `\n- ${truncate(facts.url.replace(/[?#].*/s, ''), 200)}`);
  const cause = `${matches.length ? `${matches.length} frames match` : 'No frame matches'} ${JSON.stringify(truncate(given, 200))}.`;
  const fix = lines.length
    ? `Give the reference of an iframe or of an element in it, or a part of one address:${lines.join('')}`
    : 'Leave out "frame" to run it in the page itself.';
  throw scriptNotRunError(`${cause} ${fix}`);
}

/** Throws unless scripts may run in this document and in the page around it. */
export async function assertMayRunScripts(context: AutomationContext, frame: DriverFrame): Promise<void> {
  const { urls } = context.progress.permissions;
  for (const { facts } of [context.mainFrame(), frame]) {
    // The browser's error page has the address that it failed to load, and an origin of its own.
    const denial = debuggingDenial(urls, /^https?:/.test(facts.origin) ? frameAddress(facts) : facts.origin);
    if (denial) throw scriptNotRunError(denial.message, denial.code);
  }
  if (!context.canReach(frame))
    throw scriptNotRunError(`Its frame is inside one that ${context.allowedBy} leaves out.`, 'denied');
  if ((await context.call(frame, 'matchSelector', SERVED_INSPECTOR))?.count)
    throw scriptNotRunError("The page is pagewire's inspector, which is only for the person.", 'denied');
}
