import { VERSION } from '../../core/version.js';
import type { Pairing } from '../../protocol/pairing.js';
import { matchPatternForOrigin } from '../../util/origin.js';

const ICONS = { 32: 'icon-32.png', 128: 'icon-128.png' };

/** The extension's manifest.json. It names no content script, since the person could not take such a site away again. */
export function buildExtensionManifest(
  { origins, pageAccess }: Pick<Pairing, 'origins' | 'pageAccess'>,
  revision: number,
): object {
  return {
    manifest_version: 3,
    name: 'pagewire',
    description: 'Gives the agents on this computer the tools of the sites that you allow.',
    version: `${revision}`,
    version_name: VERSION,
    // The first whose debugger reaches the frames of other processes.
    minimum_chrome_version: '125',
    icons: ICONS,
    action: { default_popup: 'popup.html', default_icon: ICONS },
    commands: { _execute_action: { suggested_key: { default: 'Alt+Shift+G' } } },
    background: { service_worker: 'worker.js' },
    permissions: [
      ...['activeTab', 'alarms', 'scripting', 'storage', 'tabGroups'],
      ...(pageAccess === 'none' ? [] : ['debugger']),
    ],
    host_permissions: origins.map(matchPatternForOrigin),
    optional_host_permissions: ['http://*/*', 'https://*/*'],
    incognito: 'not_allowed',
  };
}
