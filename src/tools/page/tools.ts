import type { Step } from '../../core/automation.js';
import { MAX_TARGET_LENGTH } from '../../core/target.js';
import type { Outcome } from '../../core/tool.js';
import type { Hub } from '../../hub/hub.js';
import type { ListedTool } from '../../hub/listing.js';
import type { AccessRule } from '../../hub/policy.js';
import type { JsonObject } from '../../util/json.js';
import { stepsSchema } from '../saved/recipe/steps.js';
import { readConsole } from './console.js';
import { type Job, partOfAccess } from './job.js';
import { pageHeading, readPage } from './snapshots.js';
import { assertValidSteps, navigate, parseDestination, runSteps } from './steps.js';

/** One of the five tools of page access, whole in one definition. */
export interface AccessTool extends ListedTool, AccessRule {
  inputSchema: JsonObject & { type: 'object'; properties: JsonObject };
  /** Refuses what the schema can't, before anybody is asked. */
  check?(input: never, hub: Hub): unknown;
  run(job: Job, input: never): Promise<Outcome>;
}

const page = { type: 'integer', description: 'The tab. By default the one that you last opened or used.' };
const completed = (output: unknown): Outcome => ({ status: 'completed', output });

export const ACCESS_TOOLS: readonly AccessTool[] = [
  {
    name: 'webmcp_read_page',
    title: 'Read a page',
    description:
      'Reads a page as Markdown, frames included. Each control is shown as [e12 role "name" state], where e12 is its reference for webmcp_act.',
    inputSchema: {
      type: 'object',
      properties: {
        page,
        query: { type: 'string', maxLength: MAX_TARGET_LENGTH, description: 'Only the places with this text.' },
        offset: { type: 'integer', minimum: 0, description: 'Where to go on, in a page that came in parts.' },
      },
    },
    annotations: { readOnlyHint: true },
    needs: 'read',
    run: async (job, input: { query?: string; offset?: number }) => completed(await readPage(job, input)),
  },
  {
    name: 'webmcp_act',
    title: 'Act on a page',
    description:
      'Clicks and types as a person would, where the site has no tool for the job. Runs the steps in order, stops at the first that fails, and answers with what changed, so you need not read again.',
    inputSchema: {
      type: 'object',
      properties: {
        page,
        steps: {
          ...stepsSchema({
            target: {
              description:
                'A reference such as e12, or the whole name or text of one element. Without it, fill and press use the focus.',
            },
            value: {
              description:
                'fill: the text (a date as 2026-03-31). select: the option. press: a key, as Enter or Control+A. drag: where to, as a target. scroll: up, down, left, right, top or bottom. upload: a path. wait: the text to wait for.',
            },
          }),
          minItems: 1,
        },
      },
      required: ['steps'],
    },
    annotations: { destructiveHint: true, openWorldHint: true },
    needs: 'act',
    check: ({ steps }: { steps: Step[] }) => assertValidSteps(steps),
    run: (job, { steps }: { steps: Step[] }) => runSteps(job, steps),
  },
  {
    name: 'webmcp_navigate',
    title: 'Navigate',
    description: 'Takes a tab to an address, back or forward, or reloads it past the cache. Answers with the page.',
    inputSchema: {
      type: 'object',
      properties: { page, to: { type: 'string', description: 'A URL, "back", "forward" or "reload".' } },
      required: ['to'],
    },
    annotations: { destructiveHint: false, openWorldHint: true },
    needs: 'act',
    check: ({ to }: { to: string }, hub) => parseDestination(hub, to),
    run: (job, { to }: { to: string }) => navigate(job, parseDestination(job.hub, to)),
  },
  {
    name: 'webmcp_screenshot',
    title: 'Take a screenshot',
    description: "Gives a picture of what a tab's window shows.",
    inputSchema: { type: 'object', properties: { page } },
    annotations: { readOnlyHint: true },
    needs: 'read',
    async run(job) {
      const { imageType: mimeType = 'image/jpeg' } = job;
      const data = await partOfAccess(job, 'screenshot')(mimeType);
      return completed({
        content: [
          { type: 'image', data, mimeType },
          { type: 'text', text: pageHeading(job) },
        ],
      });
    },
  },
  {
    name: 'webmcp_read_console',
    title: 'Read the console',
    description: "Gives a page's console messages, uncaught errors and failed requests, since it was loaded.",
    inputSchema: { type: 'object', properties: { page } },
    annotations: { readOnlyHint: true },
    needs: 'read',
    run: async (job) => completed(await readConsole(job)),
  },
];

export function accessTool(name: string): AccessTool | undefined {
  return ACCESS_TOOLS.find((tool) => tool.name === name);
}
