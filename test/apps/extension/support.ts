import { afterAll, afterEach, beforeAll, beforeEach, expect } from 'vitest';
import { installExtension } from '../../support/extension.js';
import { startSite } from '../../support/site.js';

/** A site, and a user with the extension, for the tests of one block. Tabs and a test's own agents end with it. */
export function useExtension({ allow = ({ origin }) => [origin], ...options } = {}) {
  let shared;
  const world = {
    visit: (content, at) => world.user.visit(world.site.page(content, at)),

    /** One agent for the tests of this block or of an inner one. Each of them starts with no page. */
    useAgent(flags = []) {
      const agent = {
        /** The person opens a page. Resolves once the agent has it and these tools, and has been told so. */
        async visit(content, names = []) {
          const page = await world.visit(content);
          await expect.poll(agent.pages).toContainEqual(expect.objectContaining({ url: page.url() }));
          await expect.poll(agent.names).toEqual(expect.arrayContaining(names));
          await agent.call('webmcp_list_tools');
          return page;
        },
      };
      beforeAll(async () => {
        shared = Object.assign(agent, await world.user.connect(flags));
      });
      beforeEach(async () => {
        await expect.poll(agent.pages).toEqual([]);
      });
      afterAll(async () => {
        shared = undefined;
        await world.user.closeAgents();
      });
      return agent;
    },
  };
  beforeAll(async () => {
    world.site = await startSite();
    world.user = await installExtension({ origins: allow(world.site), ...options });
  });
  afterEach(async () => {
    await world.user.closeAgents({ except: shared });
    const [, ...pages] = await world.user.browser.pages();
    await Promise.allSettled(pages.map((page) => page.close()));
  });
  afterAll(async () => {
    await world.user?.close();
    world.site.close();
  });
  return world;
}

export const frame = (url, attributes = '') => `<iframe src="${url}" ${attributes}></iframe>`;

/** A site whose one tool needs the cookie that its login form sets. */
export function addAccount({ routes }) {
  routes.set('/login', (request, response) => {
    if (request.method === 'POST')
      return response.writeHead(303, { location: '/account', 'set-cookie': 'user=Ana; HttpOnly' }).end();
    response.writeHead(200, { 'content-type': 'text/html' });
    response.end(
      '<form method="post"><input name="user"><input name="word" type="password"><button>Log in</button></form>',
    );
  });
  routes.set('/orders', ({ headers: { cookie } }, response) =>
    response.end(cookie === 'user=Ana' ? 'Ana has 2 orders' : 'Log in first'),
  );
  routes.set(
    '/account',
    `<title>Account</title><script>document.modelContext?.registerTool({ name: 'orders', description: 'Lists your orders.',
      execute: async () => (await fetch('/orders')).text() })</script>`,
  );
}

export async function logIn(user, origin) {
  const page = await user.visit(`${origin}/login`);
  await page.type('[name=user]', 'Ana');
  await page.type('[name=word]', 'secret');
  await Promise.all([page.waitForNavigation(), page.keyboard.press('Enter')]);
  return page;
}
