// Importing this sends the debug log to `util.debuglog`, which `NODE_DEBUG=pagewire*` turns on.
import { type DebugLogger, debuglog } from 'node:util';
import { escapeControlCharacters } from '../control-characters.js';
import { type DebugSection, setDebugOutput } from '../debug.js';

const loggers: Partial<Record<DebugSection, DebugLogger>> = {};

setDebugOutput((section) => {
  loggers[section] ??= debuglog(`pagewire:${section}`);
  const log = loggers[section];
  return log.enabled
    ? (line) => log('%s ms %s', performance.now().toFixed(1), escapeControlCharacters(line))
    : undefined;
});
