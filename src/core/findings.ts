import { isInsecureOrigin } from './hints.js';
import type { Frame, Merge, Page, PlacedTool } from './merge.js';
import { chooseName, isAcceptedName } from './names.js';
import { REFUSALS } from './refusals.js';
import { rootFaults, schemaFaults } from './schema-faults.js';
import { isObject, type Route, type Tool } from './tool.js';

export const SEVERITIES = ['error', 'warning', 'note'] as const;

/** Something about a page that its developer should know, and what to do about it. */
export interface Finding {
  rule: string;
  severity: (typeof SEVERITIES)[number];
  /** The names of the tools that it is about. */
  tools: string[];
  message: string;
  fix: string;
}

const SAFE_NAME_LENGTH = 48;
const CHARACTERS_PER_TOKEN = 4;
const COSTLY_TOKENS = 10_000;
/** GitHub Copilot's cap, the lowest among the common clients. */
const MOST_TOOLS_EVERYWHERE = 128;
const MOST_SCHEMA_FAULTS = 10;
const REGISTER = 'Register with document.modelContext.registerTool';

const ROUTE_FINDINGS: Partial<Record<Route, Pick<Finding, 'rule' | 'message' | 'fix'>>> = {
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

/** A tool's own findings never change, and the inspector asks for them at every change of its page. */
const knownFindings = new WeakMap<Tool, Finding[]>();

/** Everything that stands between a page's tools and agents, gravest first. */
export function findingsOf(merge: Merge, page: Page): Finding[] {
  const placed = merge.tools(page);
  const tools = placed.map(({ tool }) => tool);
  const findings = [
    ...merge.problems(page).map(problemFinding),
    ...merge.frames(page).flatMap(frameFindings),
    ...tools.flatMap((tool) => {
      const own = knownFindings.get(tool) ?? [...toolFindings(tool)];
      knownFindings.set(tool, own);
      return own;
    }),
    ...duplicates(placed),
    ...routeFindings(tools),
    tools.length ? cost(tools) : error('no-tools', 'The page has no tools.', `${REGISTER}, or give a form a toolname.`),
  ];
  return SEVERITIES.flatMap((severity) => findings.filter((finding) => finding.severity === severity));
}

function error(rule: string, message: string, fix: string, tools: string[] = []): Finding {
  return { rule, severity: 'error', tools, message, fix };
}

function warning(...facts: Parameters<typeof error>): Finding {
  return { ...error(...facts), severity: 'warning' };
}

function note(...facts: Parameters<typeof error>): Finding {
  return { ...error(...facts), severity: 'note' };
}

function problemFinding(problem: string): Finding {
  const [, name, cause] = /^"(.*)" is left out: (.*)\.$/s.exec(problem) ?? [];
  const tools = name === undefined ? [] : [name];
  const [rule, refusal] = Object.entries(REFUSALS).find(([, each]) => each.cause === cause) ?? [];
  if (rule && refusal) return error(rule, problem, refusal.fix, tools);
  if (/left out|can't be read/.test(problem))
    return error('left-out', problem, 'Correct the registration that it names.', tools);
  return warning('document', problem, 'See that the page and its frames load, in a browser that has WebMCP.');
}

function frameFindings({ id, url, origin, blocked }: Frame): Finding[] {
  if (blocked) {
    const fix = id
      ? 'If it has tools for agents, add allow="tools" to its <iframe>, and to every <iframe> around that.'
      : 'Allow "tools" in the Permissions-Policy header.';
    return [warning('frame-not-allowed', `The ${id ? 'frame' : 'page'} ${url} is not allowed to offer tools.`, fix)];
  }
  if (!isInsecureOrigin(origin)) return [];
  const message = `${origin} is an insecure origin, where browsers offer no document.modelContext.`;
  return [error('insecure-origin', message, 'Serve it over https, or from localhost.')];
}

function* toolFindings({ name, description, inputSchema, outputSchema }: Tool): Generator<Finding> {
  if (!isAcceptedName(name)) {
    const message = 'Providers refuse this name: they take 1 to 64 letters, digits, "_" and "-".';
    yield error('name', message, `Rename it, for example to ${chooseName(name, () => true)}.`, [name]);
  } else if (name.length > SAFE_NAME_LENGTH) {
    const message = 'With the prefix that clients add, this name is too long for some of them.';
    yield warning('name', message, `Shorten it to ${SAFE_NAME_LENGTH} characters.`, [name]);
  }
  if (!description.trim())
    yield error('description', 'It has no description.', 'Say what the tool does, and when to use it.', [name]);
  const undescribed = Object.entries(isObject(inputSchema.properties) ? inputSchema.properties : {})
    .filter(([, schema]) => !isObject(schema) || !schema.description)
    .map(([parameter]) => parameter);
  if (undescribed.length) {
    const fix = 'Give each a "description"; in a form, a <label> or a toolparamdescription.';
    yield note('description', `Parameters without a description: ${undescribed.join(', ')}.`, fix, [name]);
  }
  for (const { message, fix } of schemaFaults(inputSchema).slice(0, MOST_SCHEMA_FAULTS))
    yield error('schema', `The input schema ${message}, which providers refuse.`, fix, [name]);
  for (const { message, fix } of outputSchema ? rootFaults(outputSchema) : [])
    yield error('schema', `The output schema ${message}, which providers refuse.`, fix, [name]);
}

function* duplicates(placed: readonly PlacedTool[]): Generator<Finding> {
  for (const twins of groupsOf(placed, ({ tool }) => chooseName(tool.name, () => true))) {
    const listed = twins.map(({ listedName }) => listedName).join(', ');
    const message = `${twins.length} tools have one name, so agents see them as ${listed}.`;
    yield error('duplicate', message, 'Give each tool of the page and its frames a name of its own.', namesOf(twins));
  }
  for (const twins of groupsOf(placed, ({ tool }) => tool.description.trim())) {
    const names = namesOf(twins);
    const message = "These have the same description, so a model can't tell them apart.";
    if (names.length > 1) yield warning('duplicate', message, 'Say what sets each apart.', names);
  }
}

/** The groups of two or more that share a key. */
function groupsOf(placed: readonly PlacedTool[], keyOf: (each: PlacedTool) => string): PlacedTool[][] {
  const groups = new Map<string, PlacedTool[]>();
  for (const each of placed) {
    const key = keyOf(each);
    if (key && !groups.get(key)?.push(each)) groups.set(key, [each]);
  }
  return [...groups.values()].filter((group) => group.length > 1);
}

function namesOf(placed: PlacedTool[]): string[] {
  return [...new Set(placed.map(({ tool }) => tool.name))];
}

function* routeFindings(tools: Tool[]): Generator<Finding> {
  for (const [route, { rule, message, fix }] of Object.entries(ROUTE_FINDINGS)) {
    const names = tools.filter(({ via }) => via === route).map(({ name }) => name);
    if (names.length) yield warning(rule, message, fix, names);
  }
}

function cost(tools: Tool[]): Finding {
  const sized = tools.map(({ name, description, inputSchema }) => {
    return { name, tokens: JSON.stringify({ name, description, inputSchema }).length / CHARACTERS_PER_TOKEN };
  });
  const total = Math.ceil(sized.reduce((sum, { tokens }) => sum + tokens, 0));
  const largest = sized.reduce((most, each) => (each.tokens > most.tokens ? each : most));
  const count = tools.length === 1 ? '1 tool' : `${tools.length} tools`;
  const isTooMany = tools.length > MOST_TOOLS_EVERYWHERE;
  const cap = isTooMany ? ` Some clients take ${MOST_TOOLS_EVERYWHERE} tools at most.` : '';
  return (isTooMany || total > COSTLY_TOKENS ? warning : note)(
    'token-cost',
    `The list of ${count} costs about ${total} tokens in every request to a model.${cap}`,
    `To lower it, register only the tools that fit the current view, and shorten the largest: ${largest.name}.`,
  );
}
