import { tool } from '../../support/pages.js';

/** A route that answers after a while, as a real server does. */
export const slow = (ms, type, body) => (_, response) =>
  void setTimeout(() => response.writeHead(200, { 'content-type': type }).end(body), ms);

/** The statement that registers a tool. */
export const add = (...parts) => `document.modelContext.registerTool(${tool(...parts)});`;

export const namesIn = ({ tools }) => tools.map(({ name }) => name).sort();
