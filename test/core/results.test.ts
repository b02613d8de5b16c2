import { CallToolResultSchema } from '@modelcontextprotocol/sdk/types.js';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { completedOutcome } from '../../src/core/outcome.js';
import { sanitizeTools } from '../../src/core/sanitize-tools.js';
import { toToolResult } from '../../src/hub/content.js';
import { parseToolResultText } from '../../src/util/json.js';

const junk = fc.jsonValue({ maxDepth: 1 });
const part = fc.record(
  {
    type: fc.constantFrom('text', 'image', 'audio', 'resource', 'resource_link', 'other'),
    text: fc.oneof(fc.string(), junk),
    data: fc.oneof(fc.base64String(), fc.string(), fc.constantFrom('=', 'A=', 'AB=', 'AAAA=')),
    mimeType: fc.constant('image/png'),
    uri: fc.string(),
    name: fc.string(),
    resource: fc.record(
      { uri: fc.string(), text: junk, blob: fc.base64String(), mimeType: junk },
      { requiredKeys: ['uri'] },
    ),
    annotations: junk,
    _meta: junk,
  },
  { requiredKeys: ['type'] },
);
const almostResult = fc.record(
  { content: fc.array(part), structuredContent: junk, isError: junk },
  { requiredKeys: [] },
);

test('whatever a handler returns, clients accept the result', () => {
  fc.assert(
    fc.property(fc.oneof(almostResult, fc.anything()), (value) => {
      // The server fits structuredContent to the client's revision.
      expect(
        CallToolResultSchema.safeParse({ ...toToolResult(completedOutcome(value)), structuredContent: undefined })
          .error,
      ).toBeUndefined();
    }),
    { numRuns: 1000 },
  );
});

test('text from executeTool reaches the agent as it was, whatever it looks like', () => {
  fc.assert(
    fc.property(
      fc.oneof(
        fc.string(),
        fc.json(),
        fc.json().map((text) => ` ${text}`),
        fc.stringMatching(/^-?\d{1,25}(\.\d{1,5})?$/),
      ),
      (text) => {
        fc.pre(text.trim() !== '');
        expect(toToolResult(completedOutcome(parseToolResultText(text))).content).toEqual([{ type: 'text', text }]);
      },
    ),
  );
});

test('any entries give plain tools with unique names', () => {
  const entry = fc.record({
    name: fc.oneof(fc.constantFrom('a', 'b'), fc.anything()),
    description: fc.anything(),
    inputSchema: fc.anything({ withBigInt: true }),
    annotations: fc.anything(),
  });
  fc.assert(
    fc.property(fc.array(fc.oneof(entry, fc.anything())), (entries) => {
      const { tools } = sanitizeTools([...entries, { name: 'the sound one' }]);
      expect(tools.at(-1).name).toBe('the sound one');
      expect(new Set(tools.map(({ name }) => name)).size).toBe(tools.length);
      expect(sanitizeTools(JSON.parse(JSON.stringify(tools))).tools).toEqual(tools);
    }),
  );
});
