import type { Frame } from '../core/frame.js';
import { MAX_NOTE_LENGTH } from '../core/outcome.js';
import type { Page } from '../core/page.js';
import type { RegistrationMethod, Tool, ToolListFault } from '../core/tool.js';
import type { PageRegistry } from '../hub/page-registry.js';
import { isInsecureOrigin } from '../util/origin.js';
import { truncate } from '../util/text.js';
import { errorFinding, type Finding, noteFinding, SEVERITIES, warningFinding } from './finding.js';
import { duplicateFindings, toolFindings } from './tool-findings.js';

const CHARACTERS_PER_TOKEN = 4;
const COSTLY_TOKENS = 10_000;
/** GitHub Copilot's cap, the lowest among the common clients. */
const MAX_TOOLS_IN_ALL_CLIENTS = 128;
const REGISTER = 'Register with document.modelContext.registerTool';

const FIXES: Record<ToolListFault['kind'], string> = {
  duplicate: 'Give it a name of its own, or withdraw the earlier tool first by aborting its signal.',
  name: 'Rename it with 1 to 64 letters, digits, "_" and "-".',
  description: 'Say what the tool does, and when to use it. In a form, that is the tooldescription attribute.',
  'left-out': 'Correct the registration that it names.',
  document: 'See that the page and its frames load, in a browser that has WebMCP.',
  cause: 'Correct it, if it is what keeps the page from registering its tools.',
};

const ROUTE_FINDINGS: Partial<Record<RegistrationMethod, Pick<Finding, 'rule' | 'message' | 'fix'>>> = {
  legacy: {
    rule: 'older-api',
    message: 'Registered through the older navigator.modelContext, which browsers no longer have.',
    fix: `${REGISTER}(tool, {signal}), and abort the signal to withdraw a tool.`,
  },
  registry: {
    rule: 'not-native',
    message: "Kept in the site's own registry: pagewire reads it, but a browser's own agent can't.",
    fix: `${REGISTER} wherever the browser has it.`,
  },
  polyfill: {
    rule: 'not-native',
    message: "Registered with a stand-in for the API: pagewire reads it, but a browser's own agent can't.",
    fix: 'Install the stand-in only where the browser has no document.modelContext. If the site does so already, check it in a browser that has WebMCP switched on.',
  },
};

/** A cache: a tool's own findings never change, and the inspector asks for them at every change of its page. */
const knownFindings = new WeakMap<Tool, Finding[]>();

/** All the findings about a page and its tools, for `pagewire check` and the inspector, the gravest first. */
export function collectPageFindings(registry: PageRegistry, page: Page): Finding[] {
  const registered = registry.ownTools(page);
  const tools = registered.map(({ tool }) => tool);
  const findings = [
    ...registry.faults(page).map(faultFinding),
    ...registry.frames(page).flatMap(frameFindings),
    ...tools.flatMap((tool) => {
      const own = knownFindings.get(tool) ?? [...toolFindings(tool)];
      knownFindings.set(tool, own);
      return own;
    }),
    ...duplicateFindings(registered),
    ...routeFindings(tools),
    tools.length
      ? tokenCostFinding(tools)
      : errorFinding('no-tools', 'The page has no tools.', `${REGISTER}, or give a form a toolname.`),
  ];
  return SEVERITIES.flatMap((severity) => findings.filter((finding) => finding.severity === severity));
}

function faultFinding({ kind, text, tool }: ToolListFault): Finding {
  return (kind === 'document' || kind === 'cause' ? warningFinding : errorFinding)(
    kind,
    text,
    FIXES[kind],
    tool === undefined ? [] : [tool],
  );
}

function frameFindings({ id, url, origin, blocked }: Frame): Finding[] {
  if (blocked) {
    const fix = id
      ? 'If it has tools for agents, add allow="tools" to its <iframe>, and to every <iframe> around that.'
      : 'Allow "tools" in the Permissions-Policy header.';
    const message = `The ${id ? 'frame' : 'page'} ${truncate(url, MAX_NOTE_LENGTH)} is not allowed to offer tools.`;
    return [warningFinding('frame-not-allowed', message, fix)];
  }
  if (!isInsecureOrigin(origin)) return [];
  const message = `${origin} is an insecure origin, where browsers offer no document.modelContext.`;
  return [errorFinding('insecure-origin', message, 'Serve it over https, or from localhost.')];
}

function* routeFindings(tools: Tool[]): Generator<Finding> {
  for (const [route, { rule, message, fix }] of Object.entries(ROUTE_FINDINGS)) {
    const names = tools.filter(({ via }) => via === route).map(({ name }) => name);
    if (names.length) yield warningFinding(rule, message, fix, names);
  }
}

function tokenCostFinding(tools: Tool[]): Finding {
  const sized = tools.map(({ name, description, inputSchema }) => {
    return { name, tokens: JSON.stringify({ name, description, inputSchema }).length / CHARACTERS_PER_TOKEN };
  });
  const total = Math.ceil(sized.reduce((sum, { tokens }) => sum + tokens, 0));
  const largest = sized.reduce((most, each) => (each.tokens > most.tokens ? each : most));
  const count = tools.length === 1 ? '1 tool' : `${tools.length} tools`;
  const isTooMany = tools.length > MAX_TOOLS_IN_ALL_CLIENTS;
  const cap = isTooMany ? ` Some clients take ${MAX_TOOLS_IN_ALL_CLIENTS} tools at most.` : '';
  return (isTooMany || total > COSTLY_TOKENS ? warningFinding : noteFinding)(
    'token-cost',
    `The list of ${count} costs about ${total} tokens in every request to a model.${cap}`,
    `To lower it, register only the tools that fit the current view, and shorten the largest: ${largest.name}.`,
  );
}
