import { once } from 'node:events';
import { WebSocketServer } from 'ws';
import { startSite } from '../support/site.js';

/** Pages that count each run, and report it over a socket so that the count outlives a crash. */
export async function startCountingSite() {
  const site = await startSite();
  const runs = new Map();
  const ledger = new WebSocketServer({ host: '127.0.0.1', port: 0 });
  await once(ledger, 'listening');
  ledger.on('connection', (socket) => {
    socket.on('error', () => {});
    socket.on('message', (id) => runs.set(Number(id), (runs.get(Number(id)) ?? 0) + 1));
  });

  const counting = (body) => `<body><script>
    const ledger = new WebSocket('ws://127.0.0.1:${ledger.address().port}');
    const opened = new Promise((resolve) => { ledger.onopen = resolve; });
    const counts = new Map();
    const counted = (name, effect = () => {}) => ({ name, description: name, async execute({ id, waitMs, size, fails }) {
      counts.set(id, (counts.get(id) ?? 0) + 1);
      await opened;
      ledger.send(id);
      if (waitMs) await new Promise((resolve) => setTimeout(resolve, waitMs));
      const answer = [id, name, location.search.slice(1), 'run ' + counts.get(id), 'x'.repeat(size)].join();
      effect();
      if (fails) throw new Error(answer);
      return answer;
    } });
    const register = (tool) => document.modelContext.registerTool(tool);
    ${body}
  </script>`;
  const frames = [
    site.page(counting(`register(counted('near'))`)),
    site.page(counting(`register(counted('far'))`), site.otherSite),
  ];
  const url = site.page(
    counting(`
      const showFrames = () => document.body.replaceChildren(...${JSON.stringify(frames)}.map((src) =>
        Object.assign(document.createElement('iframe'), { allow: 'tools', src: src + location.search })));
      showFrames();
      register(counted('native'));
      register(counted('churn', showFrames));
      register(counted('leave', () => location.reload()));
      navigator.modelContext = { tools: [counted('own')] };`),
  );
  return {
    url,
    runs,
    close() {
      site.close();
      ledger.close();
    },
  };
}
