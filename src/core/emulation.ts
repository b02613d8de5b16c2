// The types of emulation, from the driver up to the tools.
import type { Viewport } from './screenshot.js';

/** A phone or a tablet. It has touch, and obeys a page's viewport meta tag. */
export interface Device {
  name: string;
  /** The size of its browser's window, in CSS pixels. */
  width: number;
  height: number;
  pixelRatio: number;
  userAgent: string;
}

/** The simulated networks, with the figures of Chrome DevTools' "Slow 4G" and "3G". */
export const NETWORKS = {
  offline: { latencyMs: 0, downloadKbps: 0, uploadKbps: 0 },
  slow: { latencyMs: 563, downloadKbps: 1440, uploadKbps: 675 },
  'very-slow': { latencyMs: 2000, downloadKbps: 400, uploadKbps: 400 },
} as const;

/** What a tab emulates. Whatever is absent is the browser's own. */
export interface EmulationSettings {
  device?: Device;
  /** These take the place of the device's. */
  width?: number;
  height?: number;
  colorScheme?: 'light' | 'dark';
  reducedMotion?: true;
  locale?: string;
  timezone?: string;
  geolocation?: { latitude: number; longitude: number };
  network?: keyof typeof NETWORKS;
}

/** Makes a tab, with its frames and workers, emulate something. The settings outlast the call and the document. */
export interface EmulationDriver {
  settings(): EmulationSettings;
  /**
   * Replaces all settings, or throws and keeps the earlier ones. While they have a position, each top document that
   * `mayLocate` accepts is given the permission to read it.
   */
  apply(settings: EmulationSettings, mayLocate: (url: string) => boolean): Promise<void>;
  /** Absent where permissions can't be granted. Without a window, nobody can answer a page's request for one. */
  readonly permissions?: { isHeadless: boolean };
}

/** What a tab emulates after a change. */
export interface EmulationReport {
  settings: EmulationSettings;
  /** Those from before the change. */
  earlier: EmulationSettings;
  /** Whether pagewire has granted the present page the permission to read the position. */
  isLocationGranted: boolean;
  /** Absent if the page gave no answer. */
  viewport?: Viewport;
}

/** The part of `Automation` that emulates devices, preferences and networks. */
export interface EmulationAutomation {
  /** Changes the settings that `changes` has a key for, where `undefined` ends one. With `reset`, all others end. */
  emulate?(changes: EmulationSettings, reset: boolean): Promise<EmulationReport>;
}
