import type { ModelFlags } from '../flags/model.js';
import { resolveModelSettings } from '../model-settings.js';
import { type Flags, startHost } from '../start.js';
import { print, printToStderr } from '../terminal.js';

/**
 * Runs `pagewire serve` or `pagewire playground`. Resolves once the server is ready, which then runs until a signal.
 */
export async function serve(pages: string[], flags: Flags & ModelFlags & { watchRefusals?: boolean }): Promise<void> {
  const chosenToken = process.env.PAGEWIRE_TOKEN?.trim();
  const model = flags.modelUrl === undefined ? undefined : resolveModelSettings(flags.modelUrl, flags);
  const {
    url,
    token,
    inspectorUrl,
    playgroundUrl,
    modelOrigins = [],
  } = await startHost(flags, {
    pages,
    serve: {
      host: flags.host,
      allowedHosts: flags.allowedHost,
      token: chosenToken,
      allowCustomTools: flags.allowCustomTools,
    },
    model: model && { ...model, origins: flags.allowOrigin },
    watchRefusals: flags.watchRefusals,
  }).ready;

  if (playgroundUrl) printToStderr(`  WordPress  ${playgroundUrl}`);
  print(`${url}`);
  printToStderr(`  Inspector  ${inspectorUrl}`);
  printToStderr(`  MCP        ${url}/mcp`);
  printToStderr(`  REST       ${url}/webmcp/tools`);
  printToStderr(`  Token      ${chosenToken ? 'as in PAGEWIRE_TOKEN' : token}`);
  if (!model) return;
  const who = modelOrigins.length
    ? `for pages of ${modelOrigins.join(', ')}`
    : 'for no page yet: name one with --allow-origin';
  printToStderr(`  Model      ${url}/model  (${model.provider}, ${model.apiKey ? 'with' : 'without'} a key; ${who})`);
}
