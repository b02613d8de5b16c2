import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { describe, expect, test } from 'vitest';
import { toolBench } from './support.js';

const files = {};
const bench = toolBench(({ folder, downloads }) => {
  const [uploads, own] = [join(folder, 'uploads'), join(folder, 'own')];
  for (const each of [uploads, own, downloads]) mkdirSync(each);
  Object.assign(files, { uploads, own, secret: join(own, 'secret.html') });
  files.url = pathToFileURL(files.secret).href;
  writeFileSync(
    files.secret,
    `<title>Secret</title><button onclick="window.open().document.title = 'heir'">Open</button>`,
  );
  writeFileSync(join(uploads, 'cv.txt'), 'my cv');
  writeFileSync(join(uploads, 'letter.txt'), 'my letter');
  symlinkSync(files.secret, join(uploads, 'link.txt'));
  return { policy: { uploadFolders: [uploads] } };
});
const { visit, run, failure } = bench;

const sizeOf = (path) => [16, 20].map((offset) => readFileSync(path).readUInt32BE(offset));
const all = (count, pattern) => Array(count).fill(expect.stringMatching(pattern));

/** Makes each use of a helper in turn, and gives the messages of their failures. */
const refusals = (uses) =>
  run(
    async ({ uses }) => {
      const messages = [];
      for (const [helper, ...args] of uses)
        messages.push(
          await browser[helper](...args).then(
            () => 'done',
            ({ message }) => message,
          ),
        );
      return messages;
    },
    { uses },
  );

describe('uploads', () => {
  const outside = () => [files.secret, '../own/secret.html', 'link.txt', files.uploads];

  test('uploadFile gives a hidden input files of the upload folders, and no others', async () => {
    await visit('<input type=file multiple hidden>');
    const texts = await run(
      async ({ path }) => {
        await uploadFile('input', ['cv.txt', path]);
        return js(() => Promise.all([...document.querySelector('input').files].map((file) => file.text())));
      },
      { path: join(files.uploads, 'letter.txt') },
    );
    expect(texts).toEqual(['my cv', 'my letter']);
    expect(await refusals(outside().map((path) => ['uploadFile', 'input', path]))).toEqual(
      all(4, /folders of --allow-upload/),
    );
  });

  test('DOM.setFileInputFiles and a drop of files keep to them too', async () => {
    await visit(`<input type=file><div style="height:300px" ondragover="return false"
      ondrop="dropped = event.dataTransfer.files[0].text(); return false"></div>`);
    const drag = (data) => [
      'cdp',
      'Input.dispatchDragEvent',
      { type: 'drop', x: 99, y: 99, data: { items: [], dragOperationsMask: 1, ...data } },
    ];
    const texts = await run(async () => {
      const { objectId } = (await cdp('Runtime.evaluate', { expression: 'document.querySelector("input")' })).result;
      await cdp('DOM.setFileInputFiles', { objectId, files: ['cv.txt'] });
      const data = { items: [], files: ['letter.txt'], dragOperationsMask: 1 };
      for (const type of ['dragEnter', 'dragOver', 'drop'])
        await cdp('Input.dispatchDragEvent', { type, x: 99, y: 99, data });
      while (!(await js('Boolean(window.dropped)'))) await waitMs(20);
      return js(() => Promise.all([document.querySelector('input').files[0].text(), dropped]));
    });
    expect(texts).toEqual(['my cv', 'my letter']);
    const uses = outside().flatMap((path) => [
      ['cdp', 'DOM.setFileInputFiles', { nodeId: 1, files: [path] }],
      drag({ files: [path] }),
    ]);
    expect(await refusals(uses)).toEqual(all(8, /folders of --allow-upload/));
    expect(await refusals([drag({ items: [{ mimeType: 'text/uri-list', data: files.url }] })])).toEqual(
      all(1, /file: address/),
    );
  });
});

describe('captureScreenshot', () => {
  test('saves the window, the whole page or a smaller picture, which can then be uploaded by its old path', async () => {
    await visit('<input type=file><p style="height:3000px">');
    const { paths, viewport, page, uploaded } = await run(async () => {
      const paths = [
        await captureScreenshot(),
        await captureScreenshot('/tmp/whole.png', true),
        await captureScreenshot(undefined, false, 200),
      ];
      await uploadFile('input', '/tmp/whole.png');
      return { paths, ...(await pageInfo()), uploaded: await js('document.querySelector("input").files[0].name') };
    });
    expect(paths).toEqual(['shot.png', 'whole.png', '2/shot.png'].map((name) => join(bench.downloads, name)));
    expect(sizeOf(paths[0])).toEqual([viewport.width, viewport.height]);
    expect(sizeOf(paths[1])[1]).toBe(page.height);
    expect(Math.max(...sizeOf(paths[2]))).toBeOneOf([199, 200]);
    expect(uploaded).toBe('whole.png');
  });

  test('writes only new pictures, and only in the download folder', async () => {
    const { downloads } = bench;
    writeFileSync(join(downloads, 'mine.png'), 'mine');
    symlinkSync(join(files.own, 'planted.png'), join(downloads, 'link.png'));
    writeFileSync(join(downloads, '2', 'mine.png'), 'mine');
    symlinkSync(files.own, join(downloads, '3'));
    await visit('');
    const paths = await run(({ paths }) => Promise.all(paths.map((path) => captureScreenshot(path, false, 10))), {
      paths: [files.secret, '../own/up.png', '..\\own\\back.png', '..', '.bashrc', 'link.png', 'mine.png'],
    });
    expect(paths).toEqual(
      ['secret_html.png', 'up.png', 'back.png', '__.png', '_bashrc.png', '2/link.png', '4/mine.png'].map((name) =>
        join(downloads, name),
      ),
    );
    expect(readdirSync(files.own)).toEqual(['secret.html']);
    expect(readFileSync(join(downloads, 'mine.png'), 'utf8')).toBe('mine');
  });
});

describe('addresses', () => {
  test('no helper or command goes to a file, its source or a page of the browser', async () => {
    await visit('');
    const urls = [
      files.url,
      ` FI\tLE://${files.secret}`,
      `view-source:${files.url}`,
      'chrome://version',
      'about:version',
      `blob:${files.url}`,
    ];
    const uses = urls.flatMap((url) => [
      ['gotoUrl', url],
      ['newTab', url],
      ['cdp', 'Page.navigate', { url }],
      ['cdp', 'Target.createTarget', { url }],
      ['cdp', 'Fetch.continueRequest', { requestId: '1', url }],
      [
        'cdp',
        'Fetch.fulfillRequest',
        { requestId: '1', responseCode: 302, responseHeaders: [{ name: 'Location', value: url }] },
      ],
    ]);
    expect(await refusals(uses)).toEqual(all(uses.length, /may not use a [\w-]+: address.*--allow-scheme/));
  });

  test("a page's script can't fetch, frame or open a file", async () => {
    await visit('');
    const result = await run(async ({ url }) => {
      const fetched = await js(
        (to) =>
          fetch(to).then(
            () => 'read',
            () => 'refused',
          ),
        { arg: url },
      );
      await js(
        (to) => {
          document.body.append(Object.assign(document.createElement('iframe'), { src: to }));
          open(to);
          location.assign(to);
        },
        { arg: url },
      );
      await waitMs(200);
      const { frameTree } = await cdp('Page.getFrameTree');
      return [fetched, JSON.stringify([frameTree, await listTabs()]).includes('secret.html')];
    }, files);
    expect(result).toEqual(['refused', false]);
  });

  test('httpGet reads no file, also by a redirect', async () => {
    await visit('');
    const redirect = bench.site.page({ status: 302, headers: { location: files.url }, body: '' });
    expect(await refusals([files.url, redirect].map((url) => ['httpGet', url]))).toEqual(all(2, /only http and https/));
  });

  test('a tab that shows a file is out of reach, and so is an empty one that it has opened', async () => {
    const { id } = await bench.pagewire.open(files.secret);
    await bench.pagewire.call('webmcp_act', { page: id, steps: [{ do: 'click', target: 'Open' }] });
    await visit('');
    const tabs = await run(() => listTabs());
    for (const title of ['Secret', 'heir']) {
      const { targetId } = tabs.find((tab) => tab.title === title);
      const uses = [
        ['switchTab', targetId],
        ['js', 'document.title', { targetId }],
        ['cdp', 'Target.attachToTarget', { targetId, flatten: true }],
        ['cdp', 'Page.captureScreenshot', {}, `session:${targetId}`],
      ];
      expect(await refusals(uses), title).toEqual(all(4, /may not use a file: address/));
    }
  });

  test("a file in the tab's history is not gone back to", async () => {
    const reports = [];
    const report = bench.site.page(({ url }, response) => response.end(void reports.push(url)));
    bench.page = await bench.pagewire.open(files.secret);
    const url = bench.site.page('');
    await bench.pagewire.call('webmcp_navigate', { page: bench.page.id, to: url });
    const refusal = await run(
      async ({ report }) => {
        const { entries, currentIndex } = await cdp('Page.getNavigationHistory');
        const going = cdp('Page.navigateToHistoryEntry', { entryId: entries[currentIndex - 1].id });
        const refusal = await going.catch(({ message }) => message);
        const source = `if (location.protocol === 'file:') fetch('${report}')`;
        await cdp('Page.addScriptToEvaluateOnNewDocument', { source });
        await Promise.allSettled([
          js('history.back()'),
          ...Array.from({ length: 50 }, (_, ms) => waitMs(ms).then(() => js(source))),
        ]);
        await waitMs(200);
        return refusal;
      },
      { report },
    );
    expect(refusal).toContain('may not use a file: address');
    expect((await bench.pagewire.pages()).find(({ id }) => id === bench.page.id).url).toBe(url);
    expect(reports).toEqual([]);
  });
});

test('commands that reach the disk, tunnel others or end the browser are refused, whichever session they name', async () => {
  await visit('');
  const methods = `Browser.setDownloadBehavior Page.setDownloadBehavior Network.loadNetworkResource DOM.getFileInfo
    Extensions.loadUnpacked PWA.launchFilesInApp Tracing.start Target.sendMessageToTarget Target.exposeDevToolsProtocol
    Target.setAutoAttach Target.attachToBrowserTarget Target.createBrowserContext Target.openDevTools Browser.close
    Browser.crash Browser.grantPermissions Browser.executeBrowserCommand Page.crash Page.close Debugger.enable
    WebMCP.invokeTool Future.command constructor`.split(/\s+/);
  const sessionId = await run(async () => switchTab(await currentTab()));
  const uses = methods.flatMap((method) => [[], [null], [sessionId]].map((session) => ['cdp', method, {}, ...session]));
  expect(await refusals(uses)).toEqual(
    all(uses.length, /is not among the commands that pagewire lets a custom tool send/),
  );
  expect(await failure(() => cdp('Fetch.enable', {}, null))).toContain('goes to a tab');
});

test('a download that a tool starts goes to the download folder, whatever it is named', async () => {
  await visit('<a href="data:text/plain,tea" download="../own/escape.txt">Save</a>');
  await run(() => click('a'));
  await expect.poll(() => readdirSync(bench.downloads).filter((name) => name.endsWith('escape.txt'))).toHaveLength(1);
  expect(existsSync(join(files.own, 'escape.txt'))).toBe(false);
});
