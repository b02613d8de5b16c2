import { build } from 'esbuild';
import { beforeAll, expect, test } from 'vitest';
import { script } from '../support/pages.js';
import { click, fill, plain, press, referenceOf, STILL_PAGES, sharedAgent, wait } from './steps.js';

const agent = sharedAgent([], STILL_PAGES);

/** More lines than any of the editors draws, in fewer characters than a reading shows of a value. */
const TEXT = `first:\n\t"two  spaces"\n\n${Array.from({ length: 250 }, (_, index) => `k${index}`).join('\n')}\n`;
const CONTROL = `[textbox "Settings" value=${JSON.stringify(TEXT)}]`;

/** Each library's module puts an editor with `TEXT` into `host`, and marks an error on its second line. */
const MODULES = {
  monaco: `import * as monaco from 'monaco-editor/editor';
    import 'monaco-editor/features/find/register';
    import 'monaco-editor/editor/contrib/suggest/browser/suggestController';
    self.MonacoEnvironment = { getWorker: () => new Worker('data:text/javascript,') };
    const editor = monaco.editor.create(host, { value: TEXT, ariaLabel: 'Settings', wordBasedSuggestions: 'off' });
    monaco.editor.setModelMarkers(editor.getModel(), 'test', [{ startLineNumber: 2, endLineNumber: 2, startColumn: 1, endColumn: 3, severity: 8, message: 'No tabs' }]);
    monaco.languages.registerCompletionItemProvider('plaintext', { provideCompletionItems: () => ({ suggestions: [{ label: 'steepTime', insertText: 'steepTime' }] }) });
    window.lock = () => editor.updateOptions({ readOnly: true });
    window.compare = () => {
      editor.dispose();
      monaco.editor.createDiffEditor(host, { useInlineViewWhenSpaceIsLimited: false })
        .setModel({ original: monaco.editor.createModel('old'), modified: monaco.editor.createModel(TEXT) });
    };`,
  codemirror6: `import { basicSetup, EditorView } from 'codemirror';
    import { EditorState, StateEffect } from '@codemirror/state';
    import { setDiagnostics } from '@codemirror/lint';
    const view = new EditorView({ doc: TEXT, parent: host, extensions: [basicSetup,
      EditorView.theme({ '&': { height: '200px' } }), EditorView.contentAttributes.of({ 'aria-label': 'Settings' })] });
    window.lock = () => view.dispatch({ effects: StateEffect.appendConfig.of(EditorState.readOnly.of(true)) });
    view.dispatch(setDiagnostics(view.state, [{ from: 7, to: 9, severity: 'error', message: 'No tabs' }]));`,
  codemirror5: `import CodeMirror from 'codemirror5';
    import 'codemirror5/lib/codemirror.css';
    import 'codemirror5/addon/lint/lint.js';
    import 'codemirror5/addon/edit/closebrackets.js';
    const field = Object.assign(host.appendChild(document.createElement('textarea')), { value: TEXT, ariaLabel: 'Settings' });
    const editor = CodeMirror.fromTextArea(field, { lineNumbers: true, autoCloseBrackets: true,
      lint: { getAnnotations: () => [{ from: { line: 1, ch: 0 }, to: { line: 1, ch: 2 }, message: 'No tabs' }] } });
    editor.setSize(null, 200);
    window.lock = () => editor.setOption('readOnly', true);`,
  ace: `import { edit } from 'ace-code';
    const editor = edit(host, { value: TEXT, textInputAriaLabel: 'Settings', enableKeyboardAccessibility: true });
    editor.session.setAnnotations([{ row: 1, type: 'error', text: 'No tabs' }]);
    window.lock = () => editor.setReadOnly(true);
    editor.renderer.updateFull(true);`,
  'no-debugger': `import { createInjectedScript } from './src/injected/dom/injected-script.ts';
    customElements.define('send-bar', class extends HTMLElement {
      constructor() { super(); this.attachShadow({ mode: 'closed' }).append('Publish'); } });
    document.body.textContent = createInjectedScript().snapshot().replace(/\\u0001\\d+ /g, '');`,
};

beforeAll(async () => {
  for (const [name, contents] of Object.entries(MODULES)) {
    const { outputFiles } = await build({
      stdin: { contents, resolveDir: '.' },
      bundle: true,
      write: false,
      outfile: `/${name}.js`,
      loader: { '.ttf': 'empty' },
    });
    for (const { path, text } of outputFiles)
      agent.site.routes.set(path, { type: path.endsWith('.css') ? 'text/css' : 'text/javascript', body: text });
  }
}, 60_000);

async function open(name, { text = JSON.stringify(TEXT), after = '' } = {}) {
  await agent.visit(`<link rel="stylesheet" href="/${name}.css"><div id="host" style="height:200px"></div>
    ${script(`const TEXT = ${text};`)}<script src="/${name}.js"></script>${after}`);
  return plain(await agent.read());
}

test.each(['codemirror6', 'codemirror5', 'ace'])(
  '%s reads as one field with its whole text, which stays current',
  async (name) => {
    expect(await open(name)).toBe(`${CONTROL}\nLine 2, error: No tabs`);
    await agent.act(click('Settings'), press('Control+End', 'Settings'), press('z'));
    expect(plain(await agent.read())).toContain(`value=${JSON.stringify(`${TEXT}z`)}`);
  },
);

test('Monaco with no global has its whole text, its widgets, and both sides of a comparison', async () => {
  const after = `<button onclick="compare()">Compare</button>`;
  expect(await open('monaco', { after })).toBe(`${CONTROL}\nLine 2, error: No tabs\n[button "Compare"]`);
  // The reference lasts although other lines are drawn.
  const editor = referenceOf(await agent.read(), 'textbox "Settings"');
  await agent.act(
    click(editor),
    press('Control+End'),
    press('Control+Space', editor),
    wait('steepTime'),
    press('Enter'),
  );
  expect(plain(await agent.read())).toContain(`value=${JSON.stringify(`${TEXT}steepTime`)}`);
  await agent.act(press('Control+F', 'Settings'), wait('1 of 1'));
  expect(plain(await agent.read())).toContain('[textbox "Find" value="steepTime"]');
  await agent.act(click('Compare'));
  expect(plain(await agent.read())).toBe(
    `[textbox "Code editor (original)" value="old"]\n${CONTROL.replace('Settings', 'Code editor (modified)')}\n[button "Compare"]`,
  );
});

/** Typed key by key, it would be indented anew and get closing brackets. */
const CODE = 'shop: {\n    teas: [\n\t"assam",\n\n  }  \nopen(';

test.each(['monaco', 'codemirror6', 'codemirror5', 'ace'])(
  '%s is filled exactly, is typed into at its end, and is refused once it is read-only',
  async (name) => {
    await open(name, { after: '<button onclick="lock()">Lock</button><button>Away</button>' });
    const typed = { do: 'type', target: 'Settings', value: '1' };
    const answer = await agent.act(
      click('Settings'),
      fill(undefined, CODE),
      press('Control+Home'),
      click('Away'),
      typed,
    );
    expect(answer).toContain(`value=${JSON.stringify(`${CODE}1`)}`);
    expect(answer).not.toContain('Step ');
    expect(await agent.failure(fill('Settings', ''), click('Lock'), fill('Settings', 'x'))).toMatch(
      /^Step 3 .* is read-only/,
    );
    expect(plain(await agent.read())).toMatch(/^\[textbox "Settings"( readonly)?\]/);
  },
);

test('an editor whose object is out of reach is filled by a paste, and the answer says that this is not checked', async () => {
  await open('ace', { after: script('host.env = null') });
  const answer = await agent.act(fill('Settings', CODE));
  expect(answer).toContain("its text can't be read back");
  expect(plain(await agent.read())).toMatch(/value="shop: {\\n {4}teas: \[\\n.*\\nopen\("/);
});

test('an editor whose object is out of reach says which lines it has', async () => {
  const reading = await open('ace', { after: script('host.env = null') });
  const [, value, last] = /value=(".*")\]\n\(The editor's value has only lines 1 to (\d+),/.exec(reading) ?? [];
  expect(Number(last), reading).toBeLessThan(50);
  expect(JSON.parse(value).split('\n').slice(2)).toEqual(TEXT.split('\n').slice(2, Number(last)));
});

test('a long text is searchable up to its limit, and carries no marks', async () => {
  const text = `'\\u0001' + '1\\u0006a\\u0007\\n' + 'filler\\n'.repeat(100000) + 'needle\\n' + 'filler\\n'.repeat(50000)`;
  const reading = await open('codemirror6', { text });
  expect(reading).toContain('value="1a\\nfiller');
  expect(reading).toContain("(The editor's value has only the first 1000000 of its 1050013 characters.)");
  expect(await agent.read({ query: 'needle' })).toContain('needle\\nfiller');
});

test("among the page's own scripts, with no debugger, an editor is whole and a closed shadow root is reported", async () => {
  const reading = await open('codemirror5', { after: '<send-bar></send-bar><script src="/no-debugger.js"></script>' });
  // The page shows that snapshot as ordinary text, in which spaces collapse.
  expect(reading).toContain(CONTROL.replace('  ', ' '));
  expect(reading).toContain('(What <send-bar> may show in a closed shadow root is left out');
});
