// Nothing in an answer may make a provider or a client refuse the conversation.
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { MAX_BUILT_IN_ANSWER_SIZE } from '../../../src/hub/answers.js';
import { DEFAULT_TIMEOUT_MS } from '../../../src/hub/call-runner.js';
import { toWellFormedJson } from '../../../src/util/text.js';
import { native, script, tool } from '../../support/pages.js';
import { sharedBridge } from '../../support/shared-bridge.js';
import { namesIn } from './support.js';

const bridge = sharedBridge();

function textsIn(value) {
  if (typeof value === 'string') return [value];
  return value && typeof value === 'object' ? Object.entries(value).flat().flatMap(textsIn) : [];
}
const isSound = (value) => textsIn(value).every((text) => text.isWellFormed());

test('mending JSON text is the same as mending its strings', () => {
  const unit = fc.constantFrom('\ud83d', '\ude00', '\\', 'u', 'd83d', '"', 'a');
  fc.assert(
    fc.property(fc.string({ unit }), (text) => {
      expect(JSON.parse(toWellFormedJson(JSON.stringify(text)))).toBe(text.toWellFormed());
    }),
    { numRuns: 2000 },
  );
});

test('half a character is mended wherever a page can put one', async () => {
  const opened = await bridge.visit(
    script(`const half = '\\udc00 end'; document.title = half;
      const inputSchema = { type: 'object', properties: { a: { description: half, enum: [half] } } };
      const execute = () => { alert(half); return { content: [{ type: 'text', text: half }], structuredContent: { [half]: [half] } }; };
      document.modelContext.registerTool({ name: 'cut', title: half, description: half, inputSchema, execute });`) +
      native(tool('fail', '() => { throw new Error(half); }')),
  );
  const answers = [
    opened,
    await bridge.tools(),
    await bridge.call('cut'),
    await bridge.call('fail'),
    await bridge.call('cut', { a: '\ud800' }),
  ];
  expect(answers.map(isSound)).toEqual(answers.map(() => true));
  expect(answers[2].structuredContent['\ufffd end']).toEqual(['\ufffd end']);
});

describe('an image', () => {
  async function partOf(data, mimeType) {
    const draw = `const draw = (type, width = 4) => Object.assign(document.createElement('canvas'), { width, height: 4 }).toDataURL(type);`;
    await bridge.visit(
      script(draw) +
        native(tool('shot', `() => ({ content: [{ type: 'image', data: ${data}, mimeType: '${mimeType}' }] })`)),
    );
    return (await bridge.call('shot')).content[0];
  }

  test.each(['image/png', 'image/jpeg', 'image/webp'])(
    'of %s goes under its true type, as bare base64',
    async (type) => {
      expect(await partOf(`draw('${type}')`, 'image/gif')).toEqual({
        type: 'image',
        mimeType: type,
        data: expect.stringMatching(/^[\w+/]+=*$/),
      });
    },
  );

  test.each([
    ['a format that providers refuse', `btoa('BM' + 'x'.repeat(60))`, /called image\/png, and its bytes are not/],
    ['a side that is too long', `draw('image/png', 8001)`, /8001 by 4 pixels/],
    ['too many bytes', `btoa(atob(draw('image/png').split(',')[1]) + 'x'.repeat(4e6))`, /characters of base64/],
    ['SVG behind a prolog', `btoa('<?xml version="1.0"?>\\n<svg><text>9</text></svg>')`, /^<\?xml.*<text>9/s],
  ])('with %s becomes text', async (_, data, text) => {
    expect(await partOf(data, 'image/png')).toEqual({ type: 'text', text: expect.stringMatching(text) });
  });
});

test('a long list comes in parts that clients take, and loses no tool', async () => {
  const many = `for (let n = 0; n < 120; n++) document.modelContext.registerTool({ name: 't' + n, description: '茶'.repeat(n ? 300 : 30000), execute() {} });`;
  const names = [];
  for (let part = await bridge.visit(script(many)); ; ) {
    expect(Buffer.byteLength(JSON.stringify(part))).toBeLessThanOrEqual(MAX_BUILT_IN_ANSWER_SIZE);
    names.push(...namesIn(part));
    if (!part.more) break;
    part = (await bridge.call('webmcp_list_tools', { offset: /offset (\d+)/.exec(part.more)[1] })).structuredContent;
  }
  expect(names.sort()).toEqual(await bridge.names());
  expect(names).toHaveLength(120);
});

test("a call's time is up before a client's 120 s are", () => {
  expect(DEFAULT_TIMEOUT_MS).toBeLessThan(115_000);
});
