// Both functions are also sent into pages as text, so they use nothing from outside themselves.

/** The tools behind every source under test. `register` takes a tool, and returns the function that withdraws it. */
export function offerFixtures(register) {
  const waiting = new Set();
  let runs = 0;
  let withdraw;
  const offer = (name, execute) => register({ name, description: name, execute });
  offer('echo', (input) => ({ input, runs: ++runs }));
  offer('fail', () => Promise.reject(new Error('No stock')));
  offer('huge', () => 'x'.repeat(9_000_000));
  offer('waiting', () => waiting.size);
  offer('wait', (_, { signal }) => {
    waiting.add(signal);
    signal.addEventListener('abort', () => waiting.delete(signal));
    return new Promise(() => {});
  });
  offer('toggle', () => {
    withdraw = withdraw ? void withdraw() : offer('extra', () => 1);
    return 'done';
  });
}

/** Puts a source through all that `ToolSource` promises. `end` takes away what is behind it, where that can go. */
export async function exercise(source, end) {
  const report = {};
  /** The listeners on each signal that was passed in. */
  const listeners = new Map();
  function start(name, input = {}, stop = new AbortController()) {
    const { signal } = stop;
    const held = new Set();
    listeners.set(signal, held);
    for (const [method, change] of [
      ['addEventListener', 'add'],
      ['removeEventListener', 'delete'],
    ])
      signal[method] = (type, listener, options) => {
        held[change](listener);
        EventTarget.prototype[method].call(signal, type, listener, options);
      };
    return source.call(name, input, signal).catch((error) => ({ status: `${error.name} ${error.code}` }));
  }
  const statusOf = async (...request) => (await start(...request)).status;
  const names = () =>
    source
      .tools()
      .map(({ name }) => name)
      .sort()
      .join();
  async function until(holds) {
    while (!(await holds())) await new Promise((resolve) => setTimeout(resolve, 10));
  }
  const waitingIs = (count) => until(async () => (await start('waiting')).output === count);

  await until(() => source.tools().length === 6);
  report.names = names();
  const aborted = new AbortController();
  aborted.abort();
  report.abortedBefore = await statusOf('echo', {}, aborted);
  const echoes = await Promise.all(['1', '{"a":1}', 'ü👋\u2028'].map((text) => start('echo', { text })));
  report.echoes = echoes.map(({ output }) => output.input.text);
  report.runs = echoes.map(({ output }) => output.runs).sort();
  report.failure = await statusOf('fail');
  report.unknown = await statusOf('none');
  report.huge = await statusOf('huge');

  const stop = new AbortController();
  const canceled = statusOf('wait', {}, stop);
  await waitingIs(1);
  stop.abort();
  report.canceled = await canceled;
  await waitingIs(0);

  const before = source.tools();
  const heard = [];
  const stopListening = source.onChange(() => heard.push(names()));
  await start('toggle');
  await until(() => heard.at(-1)?.includes('extra'));
  report.oldListKept = before.length === 6;
  stopListening();
  heard.length = 0;
  await start('toggle');
  await until(() => names() === report.names);
  report.heardAfterStop = heard.length;
  report.withdrawn = await statusOf('extra');

  if (end) {
    const cut = statusOf('wait');
    await waitingIs(1);
    await end();
    report.cut = await cut;
    report.afterEnd = (await statusOf('echo')).startsWith('PagewireError');
  }
  return { ...report, listening: [...listeners].filter(([signal, held]) => !signal.aborted && held.size).length };
}

export const EXPECTED = {
  names: 'echo,fail,huge,toggle,wait,waiting',
  abortedBefore: 'canceled',
  echoes: ['1', '{"a":1}', 'ü👋\u2028'],
  runs: [1, 2, 3],
  failure: 'error',
  unknown: 'PagewireError unknown_tool',
  huge: 'PagewireError over_limit',
  canceled: 'canceled',
  oldListKept: true,
  heardAfterStop: 0,
  withdrawn: 'PagewireError unknown_tool',
  listening: 0,
};

export const EXPECTED_WITH_END = { ...EXPECTED, cut: 'PagewireError outcome_unknown', afterEnd: true };
