// Words what a tab emulates.
import { type EmulationReport, type EmulationSettings, NETWORKS } from '../../../core/emulation.js';

/** All that is in force, how to end it, and what the `changes` just made do not reach. */
export function describeEmulation(pageId: number, report: EmulationReport, changes: EmulationSettings): string {
  const { settings, earlier, viewport, isLocationGranted } = report;
  const { device, geolocation, network } = settings;
  const parts = describeSettings(report);
  const atLoading = (each: EmulationSettings): string => [each.device?.name, each.locale, each.timezone].join();
  const lines = [
    parts.length
      ? `Page ${pageId} emulates, also after navigations: ${parts.join('; ')}. To end all of it, give reset: true.`
      : `Page ${pageId} emulates nothing.`,
    device &&
      viewport?.lacksViewportTag &&
      `The page has no viewport meta tag, so it is laid out ${Math.round(viewport.width)} CSS pixels wide and scaled down.`,
    changes.device && 'A click is a tap. Hovering, dragging, and double and right clicks still use the mouse.',
    geolocation &&
      !isLocationGranted &&
      'The page gets the position only if it has the permission, which pagewire has not granted here. The person can.',
    network && changes.network && "A service worker's own requests still have the real network.",
    atLoading(settings) !== atLoading(earlier) &&
      'Reload for what the page or its server decides at loading, such as its language, its dates or a mobile version.',
  ];
  return lines.filter(Boolean).join('\n');
}

function describeSettings({ settings }: EmulationReport): string[] {
  const { device, colorScheme, reducedMotion, locale, timezone, geolocation, network } = settings;
  const { width = device?.width, height = device?.height } = settings;
  const size = width && height ? `${width} by ${height}` : width ? `${width} wide` : height && `${height} high`;
  return [
    device ? `${device.name}, ${size}, pixel ratio ${device.pixelRatio}, with touch` : size && `a window ${size}`,
    colorScheme && `${colorScheme} color scheme`,
    reducedMotion && 'reduced motion',
    locale && `locale ${locale}`,
    timezone && `time zone ${timezone}`,
    geolocation && `position ${geolocation.latitude},${geolocation.longitude}`,
    network && describeNetwork(network),
  ].filter((part) => typeof part === 'string');
}

function describeNetwork(network: keyof typeof NETWORKS): string {
  const { latencyMs, downloadKbps } = NETWORKS[network];
  return network === 'offline' ? network : `a ${network} network (${latencyMs} ms a request, ${downloadKbps} kbit/s)`;
}
