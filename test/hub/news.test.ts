import { expect, test } from 'vitest';
import { MAX_REPORTS } from '../../src/hub/directory.js';
import { Hub } from '../../src/hub/hub.js';
import { News } from '../../src/hub/news.js';

test('tabs whose calls ended after their closing are not kept', () => {
  const hub = new Hub();
  const news = new News(hub);
  const open = () => hub.directory.addPage({ kind: 'browser', windowId: 1, url: 'https://a.test', title: '' });
  const [lasting, ...closed] = [open(), open(), open(), open()];
  news.use(lasting);
  for (const page of closed) {
    hub.directory.removePage(page);
    news.know(page);
    news.take({ page });
  }
  expect([news.takeDefaultPage(), news.takeDefaultPage()]).toEqual([closed.at(-1), lasting]);
});

test('a client that has missed dialogs or downloads is told so, once', () => {
  const hub = new Hub();
  const page = hub.directory.addPage({ kind: 'browser', windowId: 1, url: 'https://a.test', title: '' });
  const [attentive, absent] = [new News(hub), new News(hub)];
  hub.directory.report(page, 'Saved first.csv');
  attentive.take();
  for (let count = 0; count < MAX_REPORTS; count++) hub.directory.report(page, `Saved ${count}.csv`);
  expect(attentive.take()).toHaveLength(MAX_REPORTS);
  expect(absent.take()[0]).toContain('earlier ones are not told');
  expect(absent.take()).toEqual([]);
});
