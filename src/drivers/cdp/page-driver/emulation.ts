// Emulation over CDP. The browser keeps each override for one session, so every frame in another process gets its own.
import { isDeepStrictEqual } from 'node:util';
import type { ProtocolMapping } from 'devtools-protocol/types/protocol-mapping.js';
import { type EmulationDriver, type EmulationSettings, NETWORKS } from '../../../core/emulation.js';
import { MAX_FRAME_BUSY_MS } from '../../../core/page.js';
import { allIgnoringErrors } from '../../../util/ignore.js';
import { withTimeout } from '../../../util/timeout.js';
import { CdpError } from '../connection.js';
import { ensureNetworkEnabled } from '../network-manager.js';
import type { CdpTabHandle } from '../tab-handle.js';
import type { TabSession, TabSessions } from '../tab-sessions.js';
import { LocationPermission } from './location-permission.js';

type Commands = ProtocolMapping.Commands;
type Command = { [Method in keyof Commands]: [Method, Commands[Method]['paramsType'][0]] }[keyof Commands];

/** One thing that the browser can override: the sessions that need telling, and the command that sets or ends it. */
interface Override {
  kinds: TabSession['kind'][];
  command(settings: EmulationSettings): Command;
}

const DOCUMENTS: TabSession['kind'][] = ['page', 'frame'];
const BYTES_PER_KILOBIT = 125;
const TOUCH_POINTS = 5;
const POSITION_ACCURACY_METERS = 10;

const OVERRIDES: Override[] = [
  {
    kinds: ['page'],
    // A zero leaves the browser's own value.
    command: ({ device, width = device?.width ?? 0, height = device?.height ?? 0 }) =>
      width || height
        ? [
            'Emulation.setDeviceMetricsOverride',
            {
              width,
              height,
              deviceScaleFactor: device?.pixelRatio ?? 0,
              mobile: Boolean(device),
              screenOrientation: device && {
                type: width > height ? 'landscapePrimary' : 'portraitPrimary',
                angle: width > height ? 90 : 0,
              },
            },
          ]
        : ['Emulation.clearDeviceMetricsOverride', undefined],
  },
  {
    kinds: DOCUMENTS,
    command: ({ device }) => [
      'Emulation.setTouchEmulationEnabled',
      { enabled: Boolean(device), maxTouchPoints: device && TOUCH_POINTS },
    ],
  },
  {
    kinds: [...DOCUMENTS, 'worker'],
    command: ({ device, locale }) => [
      'Emulation.setUserAgentOverride',
      { userAgent: device?.userAgent ?? '', acceptLanguage: locale && withBaseLanguage(locale) },
    ],
  },
  {
    kinds: DOCUMENTS,
    command: ({ colorScheme = '', reducedMotion }) => [
      'Emulation.setEmulatedMedia',
      {
        features: [
          { name: 'prefers-color-scheme', value: colorScheme },
          { name: 'prefers-reduced-motion', value: reducedMotion ? 'reduce' : '' },
        ],
      },
    ],
  },
  // These two hold for a whole process, with its workers.
  { kinds: DOCUMENTS, command: ({ locale }) => ['Emulation.setLocaleOverride', { locale }] },
  { kinds: DOCUMENTS, command: ({ timezone = '' }) => ['Emulation.setTimezoneOverride', { timezoneId: timezone }] },
  {
    kinds: DOCUMENTS,
    command: ({ geolocation }) =>
      geolocation
        ? ['Emulation.setGeolocationOverride', { ...geolocation, accuracy: POSITION_ACCURACY_METERS }]
        : ['Emulation.clearGeolocationOverride', undefined],
  },
  {
    // A worker's session refuses the command. Its requests follow the conditions of the document that started it.
    kinds: DOCUMENTS,
    command({ network }) {
      const { latencyMs = 0, downloadKbps = 0, uploadKbps = 0 } = network ? NETWORKS[network] : {};
      return [
        'Network.emulateNetworkConditions',
        {
          offline: network === 'offline',
          latency: latencyMs,
          downloadThroughput: downloadKbps * BYTES_PER_KILOBIT || -1,
          uploadThroughput: uploadKbps * BYTES_PER_KILOBIT || -1,
        },
      ];
    },
  },
];

const emulators = new WeakMap<TabSessions, TabEmulator>();

/** The `emulation` part of a tab's driver. */
export function createEmulation(tab: CdpTabHandle): EmulationDriver {
  return {
    settings: () => emulatedIn(tab),
    apply(settings, mayLocate) {
      const emulator = emulators.get(tab.sessions) ?? new TabEmulator(tab);
      emulators.set(tab.sessions, emulator);
      return emulator.apply(settings, mayLocate);
    },
    permissions: tab.browser && { isHeadless: tab.isHeadless },
  };
}

/** What a tab emulates at present. */
export function emulatedIn({ sessions }: CdpTabHandle): EmulationSettings {
  return emulators.get(sessions)?.settings ?? {};
}

/** When any session detaches, the browser tells the page that it is online. This tells it otherwise, if it is not. */
export function restoreOffline(tab: CdpTabHandle): void {
  if (emulatedIn(tab).network !== 'offline') return;
  void allIgnoringErrors(tab.sessions.all().flatMap((each) => sendChanges(each, {}, { network: 'offline' })));
}

/** The settings of one tab, which it also gives to each frame and worker that comes later. */
class TabEmulator {
  settings: EmulationSettings = {};
  readonly #sessions: TabSessions;
  /** Absent in a leased tab. */
  readonly #permission: LocationPermission | undefined;

  constructor(tab: CdpTabHandle) {
    this.#sessions = tab.sessions;
    this.#permission = tab.browser && new LocationPermission(tab);
    tab.sessions.onAdded((added) => void allIgnoringErrors(sendChanges(added, {}, this.settings)));
    const { browser, report } = tab;
    // A leased tab outlives its session.
    tab.session.onEnd(() => {
      if (!browser && Object.values(this.settings).some(Boolean))
        report("The extension's debugger left this tab, which ended its emulation. Set that again.");
    });
  }

  async apply(settings: EmulationSettings, mayLocate: (url: string) => boolean): Promise<void> {
    const earlier = this.settings;
    // The permission is held only while the position is overridden, so that the page never gets the real one.
    if (!settings.geolocation) await this.#permission?.revoke();
    try {
      await this.#switchTo(settings);
      if (settings.geolocation) await this.#permission?.grant(mayLocate);
    } catch (error) {
      if (!earlier.geolocation) await this.#permission?.revoke();
      await allIgnoringErrors([this.#switchTo(earlier)]);
      if (earlier.geolocation) await allIgnoringErrors([this.#permission?.grant(mayLocate)]);
      throw explainSharedProcess(error);
    }
  }

  /** Only the tab's own session can fail it. A frame may be busy or gone, or share its process with one that was told. */
  async #switchTo(settings: EmulationSettings): Promise<void> {
    const earlier = this.settings;
    this.settings = settings;
    const replies = this.#sessions.all().map((each) => {
      const sent = sendChanges(each, earlier, settings);
      return each.kind === 'page' ? Promise.all(sent) : withTimeout(MAX_FRAME_BUSY_MS, allIgnoringErrors(sent));
    });
    await Promise.all(replies);
  }
}

function sendChanges(
  { session, kind }: TabSession,
  from: EmulationSettings,
  to: EmulationSettings,
): Promise<unknown>[] {
  const sent = OVERRIDES.filter(
    ({ kinds, command }) => kinds.includes(kind) && !isDeepStrictEqual(command(from), command(to)),
  )
    .map(({ command }) => command(to))
    .map(([method, params]) => session.send(method, params));
  // The conditions apply only to the requests that a session observes.
  return to.network ? [...sent, ensureNetworkEnabled(session)] : sent;
}

/** A browser that is set to de-CH also accepts de. */
function withBaseLanguage(locale: string): string {
  return [...new Set([locale, new Intl.Locale(locale).language])].join();
}

function explainSharedProcess(error: unknown): unknown {
  if (!(error instanceof CdpError && error.message.includes('already in effect'))) return error;
  return new CdpError(
    "Another tab in the same process, such as this one's opener, has set the locale or time zone for both. Change it there",
  );
}
