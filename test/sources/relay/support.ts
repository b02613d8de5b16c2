import { once } from 'node:events';

import { onTestFinished } from 'vitest';
import { WebSocket } from 'ws';
import { connectMcp } from '../../support/pagewire.js';
import { temporaryFolder } from '../../support/temporary-folder.js';

export const SHOP = 'https://shop.example';
export const BANK = 'https://bank.example';

/** A home folder stands for a user. */
export function newUser() {
  const home = temporaryFolder();
  return { HOME: home, USERPROFILE: home };
}

/** `pagewire mcp --relay` behind the official client. */
export async function startAgent(origins, { port = 0, env } = {}) {
  const flags = origins.flatMap((origin) => ['--allow-origin', origin]);
  const agent = await connectMcp(['--relay', '--port', `${port}`, ...flags], { env });
  const pages = async () => JSON.parse(await agent.text('webmcp_list_pages')).pages;
  await pages();
  return { ...agent, pages, port: Number(/relay on http:\S+:(\d+)/.exec(agent.stderr())[1]) };
}

export async function agentForTest(...parts) {
  const agent = await startAgent(...parts);
  onTestFinished(agent.close);
  return agent;
}

export const askToken = (port, origin) =>
  fetch(`http://127.0.0.1:${port}/bridge-token`, { headers: origin && { origin } });

/** A tab that speaks the wire by hand. `answer` gives a call's output; without one, calls stay pending. */
export async function fakeTab(port, { origin = SHOP, names = ['buy'], page, answer, version = 1 } = {}) {
  const { token } = await (await askToken(port, origin)).json();
  const socket = new WebSocket(`ws://127.0.0.1:${port}/?token=${token}`, { origin });
  onTestFinished(() => socket.terminate());
  const heard = [];
  const send = (message) => socket.send(JSON.stringify(message));
  socket.on('message', (data) => {
    const message = JSON.parse(data);
    heard.push(message);
    if (message.type === 'call' && answer)
      send({ type: 'result', id: message.id, outcome: { status: 'completed', output: answer } });
  });
  const closed = once(socket, 'close');
  await once(socket, 'open');
  const list = (all) => send({ type: 'tools', tools: all.map((name) => ({ name, description: name })) });
  const describe = (facts) =>
    send({
      type: 'page',
      id: socket._socket.localPort,
      url: `${origin}/`,
      title: 'Tab',
      activeAt: 1,
      ...page,
      ...facts,
    });
  send({ type: 'hello', version });
  list(names);
  describe();
  return {
    socket,
    token,
    heard,
    closed,
    send,
    list,
    describe,
    calls: () => heard.filter(({ type }) => type === 'call'),
  };
}
