// A fatal PHP error can leave every page blank, wp-admin too. So the shell shows the error, and offers to deactivate
// the plugin.
import { DOCUMENT_ROOT } from '../../../protocol/playground/paths.js';
import type { SiteManager } from '../sites/site-manager.js';
import { formatPhpError, isFatalPhpError } from '../worker/php-errors.js';
import type { Notices } from './notices.js';
import type { SiteViewer } from './viewer.js';

interface Tab {
  sites: SiteManager;
  viewer: SiteViewer;
  notices: Notices;
}

/** The topic of the notice about a fatal PHP error. */
export const FATAL_ERROR_TOPIC = 'fatal error';

const ADDON_PATH = new RegExp(`^${DOCUMENT_ROOT}/wp-content/(plugins|themes|mu-plugins)/([^/]+)`);

/** Shows a notice if PHP logged a fatal error for the page in the frame, and withdraws it otherwise. */
export async function showFatalError(tab: Tab, siteId: string): Promise<void> {
  const fatal = (await tab.viewer.phpErrorsOfPage()).findLast(isFatalPhpError);
  if (!fatal) return tab.notices.withdraw(FATAL_ERROR_TOPIC);
  // Where the error lies in WordPress itself, any plugin may have caused it.
  const [, kind = 'plugins', plugin] = ADDON_PATH.exec(fatal.file ?? '') ?? [];
  const label = plugin ? 'Turn this plugin off' : 'Turn plugins off';
  const action = kind === 'plugins' ? { label, run: () => deactivateAndReload(tab, siteId, plugin) } : undefined;
  tab.notices.show({ topic: FATAL_ERROR_TOPIC, siteId, text: formatPhpError(fatal).split('\n')[0] as string, action });
}

async function deactivateAndReload(tab: Tab, siteId: string, plugin: string | undefined): Promise<void> {
  const { deactivated } = await (await tab.sites.open(siteId)).deactivatePlugins(plugin);
  // The current URL may be the link that activated the plugin, which must not be requested again.
  const path = tab.viewer.pathOf(siteId);
  await tab.viewer.visit(siteId, path.includes('nonce=') ? '/wp-admin/plugins.php' : path);
  const text = deactivated.length
    ? `Turned off: ${deactivated.join(', ')}. Once it is mended, activate it under Plugins.`
    : `${plugin ?? 'Every plugin'} was off already.`;
  tab.notices.show({ topic: 'plugins off', siteId, text });
}
