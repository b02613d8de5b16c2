import { PagewireError } from '../../core/errors.js';
import type { Page } from '../../core/page.js';
import { Agent } from '../../fronts/agent/agent.js';
import { UNFINISHED_ANSWER_MESSAGES } from '../../fronts/agent/endings.js';
import type { HubPage } from '../../fronts/agent/hub-page.js';
import { ModelError } from '../../fronts/agent/provider.js';
import { PROVIDERS } from '../../fronts/agent/providers/by-name.js';
import { buildSystemPrompt } from '../../fronts/agent/system-prompt.js';
import { callDeniedError } from '../../hub/approvals.js';
import { toolListHints } from '../../hub/hints.js';
import type { Hub, ToolDefinition } from '../../hub/hub.js';
import { offeredBuiltIns } from '../../hub/resolve-call.js';
import { beforeExit, EXIT_CODES, exitWhenStdoutCloses } from '../exit.js';
import type { ModelFlags } from '../flags/model.js';
import type { PolicyFlags } from '../flags/policy.js';
import { readStdin } from '../input.js';
import { describeModelError, resolveModelSettings } from '../model-settings.js';
import { openOnePage, waitForTools } from '../start.js';
import { printJson, warn } from '../terminal.js';
import { CallMasker } from './ask-secrets.js';
import { approveInTerminal, createAgentPrinter, promptYesNo } from './ask-terminal.js';
import type { ListFlags } from './list.js';

/** The flags of `pagewire ask`. */
export type AskFlags = ListFlags & PolicyFlags & ModelFlags & { maxTurns?: number };

const NO_MODEL = `No model is set. Name its endpoint with --model-url or PAGEWIRE_MODEL_URL, for example:
  --model-url http://localhost:11434/v1 --model qwen3              (Ollama)
  --model-url https://api.openai.com/v1/responses --model <name>   (with OPENAI_API_KEY)
  --model-url https://api.anthropic.com --model <name>             (with ANTHROPIC_API_KEY)`;

const NO_ACCESS = 'With --page-access read the model can read the page, and with --page-access act work it.';
const WITH_ACCESS = "Prefer the page's own tools. Where it has none for the job, use those that begin with webmcp_.";

/** Runs `pagewire ask`, which has a model do a task in a page. Resolves to the exit code. */
export async function ask(url: string, words: string[], flags: AskFlags): Promise<number> {
  const modelUrl = flags.modelUrl ?? process.env.PAGEWIRE_MODEL_URL;
  if (!modelUrl?.trim()) {
    warn(NO_MODEL);
    return EXIT_CODES.usage;
  }
  const settings = resolveModelSettings(modelUrl, { ...flags, model: flags.model ?? process.env.PAGEWIRE_MODEL });
  const task = words.join(' ') === '-' ? await readStdin() : words.join(' ');
  if (!task.trim())
    throw new PagewireError('invalid_input', 'The task is empty. Say what to do, in quotes after the URL.');

  let stop = (): void => {};
  // Added before the browser's cleanup, so that Ctrl-C cancels running tools and no further request is made.
  beforeExit(() => stop());
  // JSON is printed at the end, when the verdict is known.
  if (!flags.json) exitWhenStdoutCloses(EXIT_CODES.ok);
  const { confirm = 'consequential' } = flags;
  const { hub, page } = await openOnePage(url, flags, { usualConfirm: confirm });
  const output = createAgentPrinter(!flags.json);
  const masker = new CallMasker(hub);
  const tab = createAgentTab(hub, page, flags);
  const agent = new Agent({
    provider: PROVIDERS[settings.provider].create(settings),
    tools: tab,
    system: () => buildSystemPrompt(page, tab.builtIns?.length ? WITH_ACCESS : undefined),
    confirm,
    approve: approveInTerminal,
    maxTurns: flags.maxTurns,
    onEvent: (event) => output.show(masker.event(event)),
  });
  stop = () => agent.stop();

  for (let attempt = agent.send(task.trim()); ; attempt = agent.retry()) {
    try {
      const { text, ending } = await attempt.finally(output.endLine);
      if (flags.json) printJson({ text, ending, messages: masker.messages(agent.messages) });
      const unfinished =
        UNFINISHED_ANSWER_MESSAGES[ending] ?? (ending === 'answered' && !text.trim() && 'The model gave no answer.');
      if (unfinished) warn(unfinished);
      return ending === 'answered' ? EXIT_CODES.ok : EXIT_CODES.failed;
    } catch (error) {
      if (!(error instanceof ModelError)) throw error;
      warn(describeModelError(error, settings));
      if (!(await promptYesNo('Retry?'))) return EXIT_CODES.failed;
    }
  }
}

/** The tab, in whatever document it shows by now. Each new address gets time to offer its first tool. */
function createAgentTab(hub: Hub, page: Page, flags: AskFlags): HubPage {
  const builtIns = builtInsWithin(hub, page);
  let waitedAt: string | undefined;
  async function refresh(): Promise<void> {
    if (waitedAt === page.url) return;
    await waitForTools(hub, flags, () => hub.tools(page).length > 0);
    waitedAt = page.url;
    // That a page has no tools is worth a word only where the model can do nothing else in it.
    for (const hint of toolListHints(hub, page, builtIns.length ? [] : undefined)) warn(hint);
    if (hub.policy.pageAccess === 'none' && !hub.tools(page).length) warn(NO_ACCESS);
  }
  return { hub, page, origin: new URL(page.url).origin, refresh, builtIns };
}

/** The task is about one tab, so the model gets that and the tabs that it opens, and none of the person's others. */
function builtInsWithin(hub: Hub, page: Page): ToolDefinition[] {
  const own = new Set([page.id]);
  return offeredBuiltIns(hub, 'model').map((definition) => ({
    ...definition,
    prepare(request) {
      for (const { id, openerId = 0 } of hub.registry.pages()) if (own.has(openerId)) own.add(id);
      const call = definition.prepare(request);
      if (definition.scope === 'hub' || own.has(call.page.id)) return call;
      throw callDeniedError(`the task is about page ${page.id} and the tabs that it opens`);
    },
  }));
}
