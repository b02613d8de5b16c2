import {
  CLIENT_CAPABILITIES_META_KEY,
  CLIENT_INFO_META_KEY,
  type ClientCapabilities,
  type Implementation,
  type Server,
  type ServerContext,
} from '@modelcontextprotocol/server';
import type { JsonObject } from '../../util/json.js';

/** Who an MCP client is, and whether it can put questions to its user. */
export interface McpClientInfo {
  info?: Implementation;
  supportsElicitation: boolean;
  /** It speaks a revision before 2026-07-28, in which an elicitation is part of the request that raised it. */
  isLegacy: boolean;
}

/**
 * Identifies a request's client. Current clients say who they are in every request, and legacy ones at initialization.
 */
export function identifyClient(server: Server, { mcpReq }: ServerContext): McpClientInfo {
  const envelope: JsonObject = mcpReq.envelope ?? {};
  const declared = envelope[CLIENT_CAPABILITIES_META_KEY] as ClientCapabilities | undefined;
  const { elicitation } = declared ?? server.getClientCapabilities() ?? {};
  return {
    info: (envelope[CLIENT_INFO_META_KEY] as Implementation | undefined) ?? server.getClientVersion(),
    supportsElicitation: Boolean(elicitation && (elicitation.form || !elicitation.url)),
    isLegacy: !declared,
  };
}
