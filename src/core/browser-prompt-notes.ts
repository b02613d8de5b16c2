// The notes that tell an agent what a page had the browser show outside the page, and what to do about it.
import { CHOOSER_NAMES, externalSchemeOf, isFileChooser, PERMISSION_NAMES } from './browser-prompts.js';

const PRINT =
  'The page asked to print. pagewire showed no print dialog, and nothing was printed. Read the page or take a screenshot for its content, or ask the person to print it.';
const NEEDS_WINDOW =
  'Look for another way in the page, or ask the user for a browser with a window, and to answer there.';

/** The note for a `BrowserPrompt`. The page can forge one, so anything else gives nothing. */
export function describeBrowserPrompt(prompt: string, isHeadless: boolean): string | undefined {
  if (prompt === 'print') return PRINT;
  if (prompt === externalSchemeOf(prompt)) return describeExternalLink(prompt, isHeadless);
  const permission = lookUp(PERMISSION_NAMES, prompt.replace(/^blocked /, ''));
  if (permission) {
    const asked = `The page asked for permission to use ${permission}`;
    if (isHeadless) return `${asked}. A headless browser has nobody to ask, and pagewire grants none. ${NEEDS_WINDOW}`;
    return prompt.startsWith('blocked ')
      ? `${asked}, which the browser has blocked. Only the person can change that, in the site's settings.`
      : `${asked}. The browser asks the person in that tab, and only they can answer. Ask them to, or go on without it.`;
  }
  const choice = lookUp(CHOOSER_NAMES, prompt);
  if (!choice) return undefined;
  const asked = `The page asked for ${choice}, in a dialog of the browser that no step can answer`;
  if (isFileChooser(prompt))
    return `${asked}, and pagewire canceled it. Look for a file input, a drop zone or a download link, or ask the person to do this.`;
  return isHeadless
    ? `${asked}. A headless browser has nobody to ask. ${NEEDS_WINDOW}`
    : `${asked}. Ask the person to answer it in that tab, which may take no input until then.`;
}

function describeExternalLink(scheme: string, isHeadless: boolean): string {
  const lead = `The page tried to open a ${scheme} address, which is for another application, and pagewire can't follow it.`;
  return isHeadless
    ? `${lead} Tell the person if the task needs it.`
    : `${lead} The browser may open that application, or ask the person first, and the tab takes no input until they answer. Tell them.`;
}

function lookUp(names: Record<string, string>, key: string): string | undefined {
  return Object.hasOwn(names, key) ? names[key] : undefined;
}
