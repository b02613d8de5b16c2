// What the plugin puts first in every document of WordPress.
import { install, offerTools, registerTool } from '../../../page/entries/library.js';
import { type AbilityManifest, abilitiesToTools } from './abilities.js';

const { allowInsecure, abilities } = document.currentScript?.dataset ?? {};
const isInstalled = install({ allowInsecureContext: allowInsecure !== undefined });
offerTools({ to: [location.origin] });

function registerAbilities(manifest: AbilityManifest): void {
  for (const tool of abilitiesToTools(manifest))
    registerTool(tool).catch((cause) => console.warn(`pagewire: The ability "${tool.name}" is skipped.`, cause));
}

// A plugin's own tool keeps its name, where an ability would get the same.
if (isInstalled && abilities) addEventListener('DOMContentLoaded', () => registerAbilities(JSON.parse(abilities)));
