import { streamEvents } from '../../http/event-stream.js';
import { ensureCallLog } from '../../hub/call-log.js';
import type { Hub } from '../../hub/hub.js';
import { createThrottledTask } from '../../util/throttled-task.js';
import { pagesBody, toolsBody } from './bodies.js';
import type { RestOperation } from './operation.js';
import { Event } from './schemas.js';

/** The REST route that streams changes to the lists, and each call, as server-sent events. */
export function eventsOperation(hub: Hub): RestOperation {
  const log = ensureCallLog(hub);
  const lists = { pages: () => pagesBody(hub), tools: () => toolsBody(hub.tools()) };
  return {
    id: 'streamEvents',
    method: 'get',
    path: '/webmcp/events',
    summary: 'Follow the lists (`pages`, `tools`: at once, and on a change) and each `call` (as it begins and ends).',
    answers: { 200: ['Server-sent events.', Event, 'text/event-stream'] },
    handle: (context) =>
      streamEvents(context, (send) => {
        const sent = new Map<string, string>();
        const sendLists = createThrottledTask(async () => {
          for (const [event, read] of Object.entries(lists)) {
            const text = JSON.stringify(await read());
            if (text === sent.get(event)) continue;
            sent.set(event, text);
            await send(event, text);
          }
        });
        sendLists.request();
        const stops = [
          sendLists.stop,
          hub.registry.onChange(sendLists.request),
          log.onCall((call) => send('call', JSON.stringify(call))),
        ];
        return () => {
          for (const stop of stops) stop();
        };
      }),
  };
}
