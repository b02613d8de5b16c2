// The script that the WordPress plugin puts first in every page: the WebMCP polyfill, and the site's abilities as
// tools.
import { install, offerTools, registerTool } from '../../../page/entries/library.js';
import { type AbilityManifest, abilitiesToTools } from './abilities.js';

const { allowInsecure, abilities } = document.currentScript?.dataset ?? {};
const isInstalled = install({ allowInsecureContext: allowInsecure !== undefined });
offerTools({ to: [location.origin] });

function registerAbilities(manifest: AbilityManifest): void {
  for (const tool of abilitiesToTools(manifest))
    registerTool(tool).catch((cause) => console.warn(`pagewire: The ability "${tool.name}" is skipped.`, cause));
}

// Abilities are registered late, so that a plugin's own tool keeps its name where an ability would get the same.
if (isInstalled && abilities) addEventListener('DOMContentLoaded', () => registerAbilities(JSON.parse(abilities)));
