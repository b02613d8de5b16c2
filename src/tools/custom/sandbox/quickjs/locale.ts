// QuickJS has no Intl, and reads fewer kinds of dates than Node does.
import { INTL_METHODS } from '../node-members.js';
import { callWorker } from './worker-bridge.js';

type Formatter = Record<string, (...args: unknown[]) => unknown>;

/** Patches the locale methods of the sandbox's dates, numbers and strings, and returns its `Date` and `Intl`. */
export function createLocaleGlobals(): object {
  for (const method of ['toLocaleString', 'toLocaleDateString', 'toLocaleTimeString']) {
    replace(Date.prototype, method, (date, ...how) => callWorker('dateText', Number(date), method, ...how));
  }
  for (const { prototype } of [Number, BigInt]) {
    replace(prototype, 'toLocaleString', (number, locales, options) =>
      callWorker('intl', 'NumberFormat', locales, options, 'format', [String(number)]),
    );
  }
  replace(String.prototype, 'localeCompare', (text, other, locales, options) =>
    callWorker('intl', 'Collator', locales, options, 'compare', [String(text), String(other)]),
  );
  Date.parse = (text) => callWorker<number | null>('parseDate', String(text)) ?? Number.NaN;
  const ParsingDate = new Proxy(Date, {
    construct: (target, args, newTarget) =>
      Reflect.construct(
        target,
        args.length === 1 && typeof args[0] === 'string' ? [Date.parse(args[0])] : args,
        newTarget,
      ),
  });
  Date.prototype.constructor = ParsingDate;

  const kinds = Object.entries(INTL_METHODS).map(([kind, methods]) => [kind, constructorOf(kind, methods)]);
  return { Date: ParsingDate, Intl: Object.fromEntries(kinds) };
}

function replace(prototype: object, method: string, work: (that: unknown, ...args: unknown[]) => unknown): void {
  function value(this: unknown, ...args: unknown[]): unknown {
    return work(this, ...args);
  }
  Object.defineProperty(prototype, method, { value, writable: true, configurable: true });
}

/**
 * An `Intl` constructor. It works with and without `new`, and its methods are bound, as `format` and `compare` have to
 * be.
 */
function constructorOf(kind: string, methods: readonly string[]): unknown {
  function Kind(locales: unknown, options: unknown): Formatter {
    const formatter: Formatter = Object.create(Kind.prototype);
    for (const method of ['resolvedOptions', ...methods])
      formatter[method] = (...args) => callWorker('intl', kind, locales, options, method, plain(args));
    // A bad locale or time zone is refused here, which is how tools test for one.
    formatter.resolvedOptions?.();
    return formatter;
  }
  return Kind;
}

/** Prepares arguments for JSON. Big integers, NaN and Infinity become strings, which Intl also accepts. */
function plain(args: unknown[]): unknown[] {
  if (args.length === 1 && args[0] === undefined) return [];
  return args.map((arg) => {
    const value = arg instanceof Date ? arg.getTime() : arg;
    return typeof value === 'bigint' || (typeof value === 'number' && !Number.isFinite(value)) ? String(value) : value;
  });
}
