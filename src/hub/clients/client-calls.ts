// The calls that a client can give up on, each run through that client's call history.

import type { Page } from '../../core/page.js';
import { isConsequential, type Outcome } from '../../core/tool.js';
import { assertBoundedInput } from '../../schema/validate.js';
import { excerptForLog } from '../../util/json.js';
import type { CallOptions } from '../call-runner.js';
import type { Hub } from '../hub.js';
import type { RegisteredTool } from '../page-registry.js';
import type { CallHistory, CallRequest, TrackedCall } from './call-history.js';

/** As `hub.call`. `namesPage` says that the client chose the tab itself, by its number or by a reference. */
export async function callForClient(
  hub: Hub,
  history: CallHistory,
  { placed, input, namesPage }: { placed: RegisteredTool; input: unknown; namesPage: boolean },
  request: CallOptions & CallRequest,
): Promise<Outcome> {
  const { listedName: name, tool, page, ownCall } = placed;
  const url = excerptForLog(page.url);
  assertBoundedInput(input);
  const { page: _, ...withoutPage } = input;
  const call: TrackedCall = {
    name,
    input: ownCall ? withoutPage : input,
    isReadOnly: Boolean(tool.annotations?.readOnlyHint) && !isConsequential(tool),
    page: page.kind === 'built-in' ? undefined : { id: page.id, url },
    // A call that names no page may have come to another tab at the same address, which the client opened to try again.
    repeatsCallIn: (earlier) => !earlier || earlier.id === page.id || (!namesPage && earlier.url === url),
    onRefusal: (cause) => hub.logUnresolvedCall(placed.ref || name, input, request, cause),
  };
  return history.run(call, request, (observer) => hub.call(placed, input, { ...request, ...observer }));
}

/** As `hub.open`. */
export async function openForClient(hub: Hub, history: CallHistory, url: string, request: CallRequest): Promise<Page> {
  let page!: Page;
  await history.run({ name: 'webmcp_open_page', input: { url }, isReadOnly: false }, request, async ({ onStart }) => {
    onStart();
    page = await hub.open(url, request.signal);
    return { status: 'completed', output: `Page ${page.id} shows ${page.url}` };
  });
  return page;
}
