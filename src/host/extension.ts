import { Extension } from '../sources/extension/extension.js';
import type { Link } from '../sources/extension/link.js';
import type { Wiring } from './wiring.js';

/** Shows the extension's tabs to the hub, and the hub's questions to the person who has it. */
export function addExtension({ hub, warn, onClose }: Wiring): Extension {
  const { consents } = hub;
  const extension = new Extension(hub.directory, { warn, onAnswer: (id, allow) => consents.answer(id, allow) });
  const asked = new WeakMap<Link, Set<string>>();
  let stopWatching: (() => void) | undefined;

  function passOnQuestions(): void {
    const waiting = consents.waiting();
    const ids = new Set(waiting.map(({ id }) => id));
    for (const link of extension.links()) {
      const earlier = asked.get(link) ?? new Set();
      asked.set(link, ids);
      for (const id of earlier) if (!ids.has(id)) link.send({ type: 'question-gone', id });
      for (const request of waiting)
        if (!earlier.has(request.id)) link.send({ type: 'question', id: request.id, request });
    }
  }

  let wasLinked = false;
  extension.onChange(() => {
    const isLinked = extension.links().length > 0;
    if (isLinked && !wasLinked) warn('The extension is connected.');
    wasLinked ||= isLinked;
    stopWatching?.();
    stopWatching = extension.isThere ? consents.watch(passOnQuestions) : undefined;
    passOnQuestions();
  });
  onClose(() => extension.close());
  return extension;
}
