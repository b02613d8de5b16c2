import { expect, test } from 'vitest';
import { ClientSession } from '../../src/hub/clients/client-session.js';
import { findDefaultPage } from '../../src/hub/clients/tab-routing.js';
import { Hub } from '../../src/hub/hub.js';
import { MAX_REPORTS } from '../../src/hub/page-registry.js';

test('tabs whose calls ended after their closing are not kept', () => {
  const hub = new Hub();
  const session = new ClientSession(hub, { kind: 'local' });
  const open = () => hub.registry.addPage({ kind: 'browser', windowId: 1, url: 'https://a.test', title: '' });
  const [lasting, ...closed] = [open(), open(), open(), open()];
  session.selectPage(lasting);
  for (const page of closed) {
    hub.registry.removePage(page);
    session.changes.markKnown(page);
    session.takeNotes({ page });
  }
  expect(() => findDefaultPage(hub, session)).toThrow(`Page ${closed.at(-1).id}, which you last used, is gone`);
  expect(findDefaultPage(hub, session)).toBe(lasting);
});

test('a client that has missed dialogs or downloads is told so, once', () => {
  const hub = new Hub();
  const page = hub.registry.addPage({ kind: 'browser', windowId: 1, url: 'https://a.test', title: '' });
  const [attentive, absent] = [new ClientSession(hub, { kind: 'local' }), new ClientSession(hub, { kind: 'local' })];
  hub.registry.report(page, 'Saved first.csv');
  attentive.takeNotes();
  for (let count = 0; count < MAX_REPORTS; count++) hub.registry.report(page, `Saved ${count}.csv`);
  expect(attentive.takeNotes()).toHaveLength(MAX_REPORTS);
  expect(absent.takeNotes()[0]).toContain('earlier ones are not told');
  expect(absent.takeNotes()).toEqual([]);
});

test('two identical downloads are both told, and only a report that says so replaces an earlier one', () => {
  const hub = new Hub();
  const page = hub.registry.addPage({ kind: 'browser', windowId: 1, url: 'https://a.test', title: '' });
  const session = new ClientSession(hub, { kind: 'local' });
  for (const _ of [1, 2]) {
    hub.registry.report(page, 'Saved a.csv');
    hub.registry.report(page, 'Mocked', { replacesEarlier: true });
  }
  expect(session.takeNotes({ page })).toEqual(['Saved a.csv', 'Saved a.csv', 'Mocked']);
});
