import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { LOAD, startPlayground } from './support.js';

let playground;
let agent;

beforeAll(async () => {
  playground = await startPlayground();
  agent = playground.agent;
  await agent.useFirstSite();
});
afterAll(() => playground?.close());

const write = (path, contents, more) => agent.call('write_file', { path, contents, ...more });
const exists = async (path) => (await agent.call('file_exists', { path })).exists;

test.runIf(process.platform === 'linux')("the token is not on the command line of pagewire's own browser", () => {
  const { pid } = playground.child;
  const children = readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8').trim().split(' ');
  const commandLines = children.map((child) => readFileSync(`/proc/${child}/cmdline`, 'utf8')).join();
  expect(commandLines).toContain('--remote-debugging-pipe');
  expect(commandLines).not.toContain(new URL(playground.link).searchParams.get('token'));
});

describe('the list', () => {
  /** The required arguments in @wp-playground/mcp 3.1.55, besides siteId. */
  const PEER = {
    open_site_in_new_tab: [],
    rename_site: ['newName'],
    save_in_browser: [],
    execute_php: ['code'],
    request: ['url'],
    navigate: ['path'],
    get_current_url: [],
    get_site_info: [],
    list_emails: [],
    read_file: ['path'],
    write_file: ['path', 'contents'],
    list_files: ['path'],
    mkdir: ['path'],
    delete_file: ['path'],
    delete_directory: ['path'],
    file_exists: ['path'],
    open_site: [],
    save_site: [],
  };

  const OURS = ['read_logs', 'deactivate_plugins', 'export', 'import'];

  test("has the peer's names and arguments, each once, with annotations", async () => {
    const tools = (await playground.client.listTools()).tools.filter(({ name }) => !name.startsWith('webmcp_'));
    const named = (keep) => tools.filter(keep).map(({ name }) => name.replace('playground_', ''));
    expect(named(Boolean).sort()).toEqual(
      [...Object.keys(PEER), 'list_sites', 'get_website_url', 'create_site', ...OURS].sort(),
    );
    for (const [command, required] of Object.entries(PEER)) {
      const { inputSchema } = tools.find(({ name }) => name === `playground_${command}`);
      expect(inputSchema.required).toEqual(required);
      expect(inputSchema.properties.siteId.type).toBe('string');
    }
    expect(named(({ annotations }) => annotations.destructiveHint).join()).toBe(
      'execute_php,export,import,write_file,delete_file,delete_directory',
    );
    expect(named(({ annotations }) => annotations.readOnlyHint).join()).toBe(
      'list_sites,get_website_url,get_current_url,get_site_info,list_emails,read_logs,read_file,list_files,file_exists',
    );
  });

  test.each(Object.entries(PEER))('%s refuses a site that is not there', async (command, required) => {
    const input = Object.fromEntries(required.map((name) => [name, '/x']));
    expect(await agent.failure(command, { ...input, siteId: 'nope' })).toContain('There is no site "nope"');
  });

  test('nothing else can be run', async () => {
    for (const command of ['delete', 'backstage', 'boot', 'constructor'])
      expect(await agent.failure(command).catch((error) => error.message)).toMatch(/no tool/);
  });
});

describe('sites', () => {
  test('list_sites and get_website_url', async () => {
    const { siteId } = agent;
    expect(await agent.call('list_sites')).toEqual({
      connectedTabs: 1,
      sites: [
        { siteId, name: 'Site 1', storage: 'temporary', isActive: true, url: `${playground.bookmark}&site=${siteId}` },
      ],
    });
    expect(await agent.call('get_website_url')).toEqual({
      url: expect.stringContaining(`${playground.bookmark}&code=`),
    });
  });

  test('get_site_info', async () => {
    expect(await agent.call('get_site_info', { siteId: ` ${agent.siteId.toUpperCase()} ` })).toEqual({
      url: '/',
      documentRoot: '/wordpress/',
      siteUrl: `${playground.url}/scope:${agent.siteId}`,
      wpVersion: '6.5.5',
      phpVersion: expect.stringMatching(/^8\.3\./),
    });
  });

  test('rename_site keeps a name as text', async () => {
    const newName = `'); exit; <b>"é"</b> $x \\`;
    expect(await agent.call('rename_site', { newName })).toEqual({ success: true, siteId: agent.siteId, newName });
    expect((await agent.sites())[0].name).toBe(newName);
    expect(await agent.failure('rename_site', { newName: '  ' })).toContain('1 to 200 characters');
    expect(await agent.failure('create_site', { name: 'x'.repeat(201) })).toContain('1 to 200 characters');
  });
});

describe('execute_php', () => {
  test('gives output, errors and the exit code', async () => {
    expect(await agent.call('execute_php', { code: '<?php echo "é", 6 * 7;' })).toEqual({
      text: 'é42',
      errors: '',
      exitCode: 0,
    });
    expect(await agent.call('execute_php', { code: '<?php echo $nothing; exit(3);' })).toMatchObject({
      errors: expect.stringContaining('Undefined variable $nothing'),
      exitCode: 3,
    });
  });

  test('a fatal error costs nothing, also once WordPress is loaded', async () => {
    expect(await agent.call('execute_php', { code: `${LOAD} update_option('kept', 'yes'); nope();` })).toMatchObject({
      errors: expect.stringContaining('Call to undefined function nope()'),
      exitCode: 255,
    });
    expect((await agent.call('execute_php', { code: '<?php if (' })).errors).toContain('Parse error');
    expect(await agent.php(`${LOAD} echo get_option('kept');`)).toBe('yes');
  });

  test('an endless loop is undone, and all that came before it is kept', async () => {
    await agent.php(`<?php chdir('/wordpress'); mkdir('a/b', 0777, true); file_put_contents('a/b/c', 'moved');
      rename('a', 'z'); symlink('/wordpress/z/b/c', 'link'); touch('empty'); unlink('readme.html');
      file_put_contents('cut', 'abcdef'); ftruncate(fopen('cut', 'r+'), 2);`);
    const code = "<?php touch('/wordpress/half-done'); for (;;) echo str_repeat('x', 1 << 20);";
    expect(await agent.failure('execute_php', { code })).toMatch(/printed more than the limit.*undone/);
    const state = `${LOAD} echo json_encode([get_option('kept'), file_get_contents('link'), file_get_contents('cut'),
      ...array_map('file_exists', ['empty', 'a', 'readme.html', 'half-done'])]);`;
    expect(await agent.php(state)).toBe('["yes","moved","ab",true,false,false,false]');
  });

  test('whatever PHP does to files, they are the same after a fatal error, and after PHP was stopped', async () => {
    const path = fc
      .array(fc.constantFrom('a', 'b', 'c'), { minLength: 1, maxLength: 3 })
      .map((steps) => steps.join('/'));
    const step = fc
      .tuple(path, path, fc.nat(10))
      .map(
        ([a, b, kind]) =>
          [
            `mkdir('${a}', 0777, true)`,
            `file_put_contents('${a}', '${b}')`,
            `file_put_contents('${a}', '${b}', FILE_APPEND)`,
            `rename('${a}', '${b}')`,
            `copy('${a}', '${b}')`,
            `unlink('${a}')`,
            `rmdir('${a}')`,
            `symlink(getcwd() . '/${b}', '${a}')`,
            `touch('${a}', ${1e9 + b.length})`,
            `chmod('${a}', 0750)`,
            `chmod('${a}', 0555)`,
          ][kind],
      );
    const runs = fc.sample(fc.array(step, { minLength: 10 }), 60);
    for (const [index, steps] of runs.entries()) {
      const folder = `/tmp/random/${index % 15}`;
      await agent.php(`<?php @mkdir('${folder}', 0777, true); chdir('${folder}'); @${steps.join('; @')};`);
    }
    const tree = `<?php function tree($path) {
        $all = ['mode' => lstat($path)['mode'], 'time' => lstat($path)['mtime']];
        if (is_link($path)) return $all + ['-> ' . readlink($path)];
        if (!is_dir($path)) return $all + [file_get_contents($path)];
        foreach (array_slice(scandir($path), 2) as $name) $all[$name] = tree("$path/$name");
        return $all;
      } echo json_encode(tree('/tmp/random'));`;
    const before = await agent.php(tree);
    expect(await agent.php('<?php echo getcwd();')).toBe('/wordpress');
    expect(before).toMatch(/^\{.*->.*\}$/);
    await agent.php('<?php nope();');
    expect(await agent.php(tree)).toBe(before);
    await agent.failure('execute_php', { code: "<?php for (;;) echo str_repeat('x', 1 << 20);" });
    expect(await agent.php(tree)).toBe(before);
  });

  test('a site that PHP has shut itself out of starts again, and can be mended', async () => {
    await agent.php("<?php chmod('/wordpress/wp-config.php', 0); chmod('/wordpress', 0); nope();");
    await agent.failure('execute_php', { code: "<?php for (;;) echo str_repeat('x', 1 << 20);" });
    const mend = (path, mode) => `echo fileperms('${path}') & 0777; chmod('${path}', ${mode});`;
    expect(await agent.php(`<?php ${mend('/wordpress', 0o777)} ${mend('/wordpress/wp-config.php', 0o644)}`)).toBe('00');
  });

  test('a flood of warnings does not cost a run its answer', async () => {
    const code = "<?php for ($i = 0; $i < 1000; $i++) error_log(str_repeat('x', 10000)); echo 'done';";
    expect(await agent.call('execute_php', { code })).toMatchObject({
      text: 'done',
      message: expect.stringContaining('cut short'),
    });
  });

  test('whatever holds an old address, however it is nested, comes out as if it had held the new one', async () => {
    const [before, after] = ['https://old.example/blog', 'http://127.0.0.1:7351/scope:0a1b2c3d'];
    const text = fc
      .array(fc.constantFrom('URL/', 'URL"', 'é', ';', 's:1:"', '";', '{', '\\', `${before}s `))
      .map((parts) => parts.join(''));
    const { value } = fc.letrec((tie) => ({
      value: fc.oneof(
        { maxDepth: 4 },
        text,
        fc.tuple(fc.constantFrom('serialize', 'serialize', 'json_encode'), fc.array(tie('value'), { maxLength: 3 })),
      ),
    }));
    await write('/tmp/values.json', JSON.stringify(fc.sample(value, 300)));
    await write(
      '/tmp/replace-site-url.php',
      readFileSync('src/apps/playground/php/replace-site-url.php', 'utf8').split('[ $databases, $text_files')[0],
    );
    const code = `<?php require '/tmp/replace-site-url.php';
      function made($value, $url) {
        return is_string($value) ? str_replace('URL', $url, $value) : $value[0](array_map(fn ($each) => made($each, $url), $value[1]));
      }
      $replace = make_replacer(['${before}'], '${after}');
      foreach (json_decode(file_get_contents('/tmp/values.json')) as $value)
        if (!preg_match('/json_encode.*serialize/', json_encode($value))) $all[] = [replace_in_serialized(made($value, '${before}'), $replace), made($value, '${after}')];
      echo json_encode($all);`;
    const pairs = JSON.parse(await agent.php(code));
    expect(pairs.filter(([, expected]) => expected.includes('scope:')).length).toBeGreaterThan(100);
    for (const [moved, expected] of pairs) expect(moved).toBe(expected);
  });

  test('a canceled loop frees the site, and a call behind it runs once', async () => {
    const loop = agent.try('execute_php', { code: '<?php for (;;);' }, { timeout: 1000 });
    const behind = agent.php("<?php echo file_put_contents('/tmp/n', 'x', FILE_APPEND), filesize('/tmp/n');");
    await expect(loop).rejects.toThrow(/timed out/i);
    expect(await behind).toBe('11');
  });

  test('a site with a broken wp-config.php starts again, and can be mended', async () => {
    const path = '/wordpress/wp-config.php';
    const { contents } = await agent.call('read_file', { path });
    await write(path, '<?php {');
    expect((await agent.call('request', { url: '/' })).httpStatusCode).toBe(500);
    await agent.failure('execute_php', { code: "<?php for (;;) echo str_repeat('x', 1 << 20);" });
    await write(path, contents);
    expect(await agent.php(`${LOAD} echo get_option('kept');`)).toBe('yes');
  });
});

describe('request', () => {
  const ECHO = `<?php
    if (isset($_GET['to'])) { header('Location: ' . $_GET['to'], true, (int) $_GET['status']); exit; }
    if (isset($_GET['set'])) setcookie('taste', $_GET['set']);
    echo json_encode([$_SERVER['REQUEST_METHOD'], file_get_contents('php://input'), $_COOKIE['taste'] ?? null]);`;
  const echo = async (input) => JSON.parse((await agent.call('request', input)).text);
  beforeAll(() => write('/wordpress/echo.php', ECHO));

  test('uses the REST API as the admin', async () => {
    const made = await agent.call('request', { url: '/wp-json/wp/v2/posts', method: 'post', body: { title: 'Tea' } });
    expect(made).toEqual({
      text: expect.any(String),
      httpStatusCode: 201,
      headers: expect.objectContaining({ 'content-type': ['application/json; charset=UTF-8'] }),
    });
    const url = `/?rest_route=/wp/v2/posts/${JSON.parse(made.text).id}`;
    expect((await echo({ url, method: 'PUT', body: '{"title": "Coffee"}' })).title.raw).toBe('Coffee');
    expect((await agent.call('request', { url, headers: { Cookie: '' } })).httpStatusCode).toBe(401);
  });

  test('keeps cookies until they are deleted', async () => {
    await echo({ url: '/echo.php?set=mint' });
    expect(await echo({ url: 'echo.php' })).toEqual(['GET', '', 'mint']);
    await echo({ url: '/echo.php?set=' });
    expect(await echo({ url: `${playground.url}/scope:${agent.siteId}/echo.php` })).toEqual(['GET', '', null]);
  });

  test('follows redirects as a browser does', async () => {
    const post = (status) => ({ url: `/echo.php?to=/echo.php&status=${status}`, method: 'POST', body: 'a=1' });
    expect(await agent.call('request', post(302))).toMatchObject({ text: '["GET","",null]', url: '/echo.php' });
    expect(await echo(post(307))).toEqual(['POST', 'a=1', null]);
    expect((await agent.call('request', { ...post(302), redirect: 'manual' })).httpStatusCode).toBe(302);
    const away = await agent.call('request', { url: '/echo.php?to=http://elsewhere.invalid/&status=302' });
    expect(away.headers.location).toEqual(['http://elsewhere.invalid/']);
    await write('/wordpress/loop.php', '<?php header("Location: loop.php");');
    expect(await agent.failure('request', { url: '/loop.php' })).toContain('more than 20 times');
  });

  test('gives a page as Markdown, at a fraction of its size', async () => {
    const html = (await agent.call('request', { url: '/hello-world/' })).text;
    const { text } = await agent.call('request', { url: '/hello-world/', format: 'markdown' });
    expect(text).toMatch(/# Hello world!.*\[admin\]\(\/author\/admin\/\).*This is your first post/s);
    expect(text.length).toBeLessThan(html.length / 20);
    const plugins = await agent.call('request', { url: '/wp-admin/plugins.php', format: 'markdown' });
    expect(plugins.text).toMatch(/\| --- \|\n\| \[ +checked\[\]="hello.php"\] \| \*\*Hello Dolly\*\* \[Activate\]/);
  });

  test("Markdown keeps PHP's warnings wherever they are, and all that a form sends", async () => {
    await write(
      '/wordpress/form.php',
      `<title>T</title><script><?= $in_script ?></script><header><form><input name=s></form></header><main>
      <form method=post action="/echo.php"><div hidden><input type=hidden name=_wpnonce value="a_*1"></div>
      <textarea name=note>a\n  b</textarea><select name=tea><option value=1>Green<option value=2 selected>Black</select>
      <input type=checkbox name=milk checked><button name=go value=1>Order</button></form></main>`,
    );
    expect(await agent.call('request', { url: '/form.php', format: 'markdown' })).toMatchObject({
      phpErrors: [{ level: 'Warning', message: 'Undefined variable $in_script', file: '/wordpress/form.php', line: 1 }],
      text: [
        'Warning: Undefined variable $in_script in /wordpress/form.php on line 1',
        'Title: T',
        '[form POST /echo.php]\n[hidden _wpnonce="a_*1"] [textarea note="a\\n  b"] [tea="2" of "1" Green, "2" Black] [x milk="on"] [Order go="1"]\n[end of form]',
        '[form GET (this page)]\n[s=""]\n[end of form]',
      ].join('\n\n'),
    });
  });

  test('a form is sent with the nonce that Markdown gave, and a page has none of our script in it', async () => {
    const { text } = await agent.call('request', {
      url: '/wp-admin/edit-tags.php?taxonomy=category',
      format: 'markdown',
    });
    const body = `action=add-tag&taxonomy=category&tag-name=Teas&_wpnonce_add-tag=${/_wpnonce_add-tag="(\w+)"/.exec(text)[1]}`;
    await agent.call('request', { url: '/wp-admin/edit-tags.php', method: 'POST', body, redirect: 'manual' });
    expect(await agent.php(`${LOAD} echo get_term_by('slug', 'teas', 'category')->name;`)).toBe('Teas');
    expect((await agent.call('request', { url: '/', siteId: undefined })).text).not.toContain('modelContext');
  });

  test('the log has what went to a file too, counts repeats, and comes in parts', async () => {
    const { next: after } = await agent.call('read_logs', { after: 0 }).then(async function last(part) {
      return part.message ? last(await agent.call('read_logs', { after: part.next })) : part;
    });
    const code = `${LOAD} ini_set('error_log', '/tmp/own.log'); get_page_by_title('x');
      for ($i = 0; $i < 3; $i++) error_log('Again'); for ($i = 0; $i < 300; $i++) error_log("Entry $i");`;
    expect((await agent.call('execute_php', { code })).errors).toContain('get_page_by_title');
    const first = await agent.call('read_logs', { after });
    expect(first.logs.slice(0, 2)).toMatchObject([
      { level: 'Deprecated' },
      { level: 'Log', message: 'Again', count: 3 },
    ]);
    const second = await agent.call('read_logs', { after: first.next });
    expect([first.message, second.logs[0].message]).toEqual([
      expect.stringContaining('more'),
      `Entry ${first.logs.length - 2}`,
    ]);
  });

  test('without --exports, nothing reaches the disk; without its token, no page reads a mount', async () => {
    for (const command of ['export', 'import'])
      expect(await agent.failure(command, { name: 'a' })).toContain('--exports <folder>');
    expect(await (await fetch(`${playground.url}/playground/settings.json`)).json()).not.toHaveProperty('token');
    expect((await fetch(`${playground.url}/playground/mounts`, { method: 'POST', body: '{}' })).status).toBe(401);
  });

  test('serves static files, and says what is missing or wrong', async () => {
    const statusOf = async (url) => (await agent.call('request', { url })).httpStatusCode;
    expect(await statusOf('/wp-includes/js/jquery/jquery.min.js')).toBe(200);
    expect(await statusOf('/no-such-page/')).toBe(404);
    expect(await statusOf('/100%')).toBe(400);
    for (const url of ['http://elsewhere.invalid/', '//elsewhere.invalid/', '/scope:other/'])
      expect(await agent.failure('request', { url })).toContain('not within this site');
    expect(await agent.failure('request', { url: '/', headers: { a: 'b\r\nc: d' } })).toContain('line break');
    expect(await agent.failure('request', { url: '/', method: 'G T' })).toContain('not an HTTP method');
  });
});

describe('viewing', () => {
  test('navigate gives the path after redirects, and get_current_url agrees', async () => {
    expect(await agent.call('navigate', { path: ' ?p=1 ' })).toEqual({ url: '/hello-world/' });
    expect(await agent.call('navigate', { path: '/hello-world/#respond' })).toEqual({ url: '/hello-world/#respond' });
    expect(await agent.failure('navigate', { path: 'javascript:alert(1)' })).toContain('not within this site');
    expect(await agent.call('get_current_url')).toEqual({ url: '/hello-world/#respond' });
  });

  test("a page's alert() does not stop a browser that nobody watches", async () => {
    await write('/wordpress/alert.html', '<script>alert(1); top.location = "/gone"</script>');
    expect(await agent.call('navigate', { path: '/alert.html' })).toEqual({ url: '/alert.html' });
  });

  test('list_emails', async () => {
    expect(await agent.call('list_emails')).toEqual({ emails: [] });
    await agent.php(
      `${LOAD} wp_mail('Ann <a@example.com>', 'Café', 'Hello', ['Cc: c@example.com'], ['/wordpress/cut']);`,
    );
    expect((await agent.call('list_emails')).emails).toEqual([
      {
        from: expect.stringContaining('WordPress <wordpress@'),
        to: ['Ann <a@example.com>'],
        cc: ['c@example.com'],
        subject: 'Café',
        date: expect.any(String),
        text: expect.stringContaining('Hello'),
        attachments: [{ filename: 'cut', mimeType: 'application/octet-stream', size: 2 }],
      },
    ]);
  });
});

describe('files', () => {
  test('paths and contents stay as they are', async () => {
    const folder = `/wordpress/it's "$a" \\ é`;
    const contents = `\uFEFF<?php '); die("$x"); \\ \r\n\0😀`;
    expect(await agent.call('mkdir', { path: `${folder}/deep/` })).toEqual({ success: true });
    expect(await write(`${folder}/a.txt`, contents)).toEqual({ success: true });
    expect(await agent.call('read_file', { path: `${folder}/deep/../a.txt` })).toEqual({ contents });
    expect(await agent.call('list_files', { path: folder })).toEqual({ files: ['a.txt', 'deep'] });
  });

  test('binary files travel as base64', async () => {
    const bytes = Buffer.from(Array.from({ length: 256 }, (_, byte) => byte));
    const file = { contents: bytes.toString('base64'), encoding: 'base64' };
    await agent.call('write_file', { path: 'all.bin', ...file });
    expect(await agent.php("<?php echo bin2hex(file_get_contents('/wordpress/all.bin'));")).toBe(bytes.toString('hex'));
    expect(await agent.call('read_file', { path: '/wordpress/all.bin' })).toEqual(file);
    expect(await agent.failure('write_file', { path: 'all.bin', ...file, contents: '*' })).toContain('not base64');
  });

  test('PHP runs the latest version of a file', async () => {
    for (const version of ['1', '2']) {
      await write('/wordpress/index.php.inc', `<?php echo ${version};`);
      expect(await agent.php("<?php require '/wordpress/index.php.inc';")).toBe(version);
    }
  });

  test('a directory with something in it goes only with recursive', async () => {
    await agent.call('mkdir', { path: '/tmp/full/empty' });
    await write('/tmp/full/a', '');
    await write('/tmp/full/b', '');
    expect(await agent.failure('delete_directory', { path: '/tmp/full' })).toContain('"recursive"');
    await agent.call('delete_directory', { path: '/tmp/full/empty' });
    await agent.call('delete_file', { path: '/tmp/full/a' });
    expect(await agent.call('list_files', { path: '/tmp/full' })).toEqual({ files: ['b'] });
    expect(await exists('/tmp/full')).toBe(true);
    await agent.call('delete_directory', { path: '/tmp/full', recursive: true });
    expect(await exists('/tmp/full')).toBe(false);
  });

  test.each([
    ['read_file', '/wordpress/nope', 'no such file'],
    ['read_file', '/wordpress', 'is a directory'],
    ['write_file', '/wordpress/nope/a', 'playground_mkdir'],
    ['write_file', '/wordpress/wp-admin', 'is a directory'],
    ['write_file', '/internal/shared/php.ini', 'belongs to PHP'],
    ['list_files', '/wordpress/nope', 'no such directory'],
    ['mkdir', '/wordpress/index.php/a', 'is a file'],
    ['delete_file', '/wordpress/nope', 'no such file'],
    ['delete_file', '/wordpress/wp-admin', 'is a directory'],
    ['delete_directory', '/wordpress/index.php', 'is a file'],
    ['delete_directory', '/wordpress/..', 'belongs to PHP'],
    ['file_exists', ' ', 'Give a path'],
  ])('%s of %s fails', async (command, path, words) => {
    expect(await agent.failure(command, { path, contents: '' })).toContain(words);
  });
});

describe('two sites', () => {
  test('each call acts on the site that it names, not on the one that is shown', async () => {
    const first = agent.siteId;
    const created = await agent.call('create_site', { name: 'Second' });
    expect(created).toMatchObject({ name: 'Second', storage: 'temporary', isActive: true });
    const option = `${LOAD} echo get_option('kept', 'no');`;
    expect([await agent.php(option, first), await agent.php(option, created.siteId)]).toEqual(['yes', 'no']);

    await agent.call('rename_site', { newName: 'First' });
    const saved = { success: true, siteId: first, name: 'First', storage: 'opfs' };
    expect(await agent.call('save_site')).toEqual({ ...saved, alreadySaved: false });
    expect(await agent.call('save_in_browser')).toEqual({ ...saved, alreadySaved: true });
    expect(await agent.sites()).toMatchObject([
      { name: 'Second', storage: 'temporary', isActive: true },
      { name: 'First', storage: 'opfs', isActive: false },
    ]);
  });

  test.each([
    ['open_site_in_new_tab', 2],
    ['open_site', 3],
  ])('%s shows the site in another tab, and it is listed once', async (command, connectedTabs) => {
    await agent.call('write_file', { path: '/wordpress/index.php', contents: 'quick' });
    expect(await agent.call(command)).toEqual({ siteId: agent.siteId, name: 'First', isActive: true });
    expect(await agent.call('list_sites')).toMatchObject({
      connectedTabs,
      sites: [{ isActive: true }, { isActive: true }],
    });
  });
});
