import type { MiddlewareHandler } from 'hono';
import { every } from 'hono/combine';
import { beforeExit } from '../cli/exit.js';
import type { AgentFlags } from '../cli/flags/browser.js';
import type { ServerFlags } from '../cli/flags/server.js';
import { print, tell, warn } from '../cli/terminal.js';
import { PagewireError } from '../core/errors.js';
import { mountMcp } from '../fronts/mcp/http.js';
import { mountInspector } from '../fronts/rest/inspector-routes.js';
import { mountRest } from '../fronts/rest/routes.js';
import { limitBody, randomToken, requireOwnOrigin, requireToken } from '../http/access.js';
import { type HttpServer, listen } from '../http/server.js';
import { CallLog } from '../hub/call-log.js';
import type { Bridge } from './host.js';

export interface ServerOptions {
  /** MCP requests wait for this, so that a client's first list is whole. */
  ready?: Promise<unknown>;
  /** Where the inspector's page is; at / by default. */
  inspectorPath?: string;
}

export interface Server extends HttpServer {
  /** The bearer token of agents. */
  readonly token: string;
  /** Own Origin, a token, and the limit on bodies. */
  readonly access: MiddlewareHandler;
  /** Prints the base URL on stdout, and on stderr how to connect. */
  announce(): void;
}

/** The one HTTP server of a process, with MCP, REST and the inspector. It closes when the process ends. */
export async function startServer(
  bridge: Bridge,
  flags: ServerFlags & AgentFlags,
  { ready, inspectorPath = '/' }: ServerOptions = {},
): Promise<Server> {
  const chosenToken = tokenFromEnvironment();
  const token = chosenToken ?? randomToken();
  const personToken = randomToken();
  const server = await listen({ port: flags.port, host: flags.host, allowedHosts: flags.allowedHost });
  beforeExit(server.close);

  const { guard, consents, opener } = bridge;
  const log = new CallLog();
  guard.log = log;
  const access = every(requireOwnOrigin(server.hosts), requireToken(token, personToken), limitBody());
  mountMcp(server, access, { guard, opener, ready, directTools: flags.directTools ?? true });
  mountRest(server, { guard, log, opener, access });
  mountInspector(server, { guard, log, consents, access, personToken, paths: [inspectorPath] });

  function announce(): void {
    const { url } = server;
    print(url);
    tell(`  Inspector  ${url}${inspectorPath}#token=${personToken}`);
    tell(`  MCP        ${url}/mcp`);
    tell(`  REST       ${url}/webmcp/tools`);
    tell(`  Token      ${chosenToken ? 'as in PAGEWIRE_TOKEN' : token}`);
    if (!server.hosts.isLoopback)
      warn('Other machines can reach this server, and plain HTTP shows them the token. Put TLS in front of it.');
  }
  return { ...server, token, access, announce };
}

function tokenFromEnvironment(): string | undefined {
  const token = process.env.PAGEWIRE_TOKEN?.trim();
  if (!token || /^[ -~]+$/.test(token)) return token || undefined;
  throw new PagewireError(
    'invalid_input',
    'PAGEWIRE_TOKEN travels in an HTTP header, so give it ASCII characters only.',
  );
}
