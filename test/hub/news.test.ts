import { expect, test } from 'vitest';
import { ChangeTracker } from '../../src/hub/clients/change-tracker.js';
import { Hub } from '../../src/hub/hub.js';
import { MAX_REPORTS } from '../../src/hub/page-registry.js';

test('tabs whose calls ended after their closing are not kept', () => {
  const hub = new Hub();
  const news = new ChangeTracker(hub);
  const open = () => hub.registry.addPage({ kind: 'browser', windowId: 1, url: 'https://a.test', title: '' });
  const [lasting, ...closed] = [open(), open(), open(), open()];
  news.selectPage(lasting);
  for (const page of closed) {
    hub.registry.removePage(page);
    news.markKnown(page);
    news.takeNotes({ page });
  }
  expect([news.takeDefaultPage(), news.takeDefaultPage()]).toEqual([closed.at(-1), lasting]);
});

test('a client that has missed dialogs or downloads is told so, once', () => {
  const hub = new Hub();
  const page = hub.registry.addPage({ kind: 'browser', windowId: 1, url: 'https://a.test', title: '' });
  const [attentive, absent] = [new ChangeTracker(hub), new ChangeTracker(hub)];
  hub.registry.report(page, 'Saved first.csv');
  attentive.takeNotes();
  for (let count = 0; count < MAX_REPORTS; count++) hub.registry.report(page, `Saved ${count}.csv`);
  expect(attentive.takeNotes()).toHaveLength(MAX_REPORTS);
  expect(absent.takeNotes()[0]).toContain('earlier ones are not told');
  expect(absent.takeNotes()).toEqual([]);
});
