// What clients of Kernel's WebMCP API may be sent, stated apart from pagewire's own schemas.
// The facts are those of kernel/kernel-images (server/openapi.yaml) and kernel/kernel-node-sdk at 5769d70.
import { Ajv2020 } from 'ajv/dist/2020.js';

const [text, flag, anyObject, id] = [
  { type: 'string' },
  { type: 'boolean' },
  { type: 'object' },
  { type: 'integer', minimum: 1 },
];
const exactly = (required, optional = {}) => ({
  type: 'object',
  properties: { ...required, ...optional },
  required: Object.keys(required),
  additionalProperties: false,
});

const hints = ['readOnly', 'destructive', 'idempotent', 'openWorld', 'consequential', 'untrustedContent'];
const annotations = exactly(
  {},
  { autosubmit: flag, ...Object.fromEntries(hints.map((each) => [`${each}Hint`, flag])) },
);
const frame = { anyOf: [{ type: 'null' }, exactly({ frame_id: id, url: text })] };
const metadata = exactly(
  { name: text, description: text, inputSchema: anyObject },
  { title: text, outputSchema: anyObject, annotations },
);
const custom = { id: { ...text, pattern: '^ct_[a-z][a-z0-9]{23}$' }, namespace: text };
const tool = exactly({
  tool_ref: { ...text, minLength: 1, maxLength: 128 },
  tool: metadata,
  source: exactly(
    { window_id: id, tab_id: id, page_title: text, page_url: text, frame },
    { custom: exactly(custom), target_id: text },
  ),
});
const match = exactly({ url_patterns: { type: 'array', items: text } });
const customTools = exactly({
  tools: { type: 'array', items: exactly({ ...custom, kind: text, match, tool: metadata }) },
});
const status = { enum: ['completed', 'canceled', 'error', 'awaiting_submission'] };

const ANSWERS = {
  'GET /webmcp/tools 200': exactly({ tools: { type: 'array', items: tool } }),
  'GET /webmcp/custom-tools 200': customTools,
  'POST /webmcp/custom-tools 201': customTools,
  'POST /webmcp/custom-tools 400': exactly({ message: text }),
  'POST /webmcp/custom-tools 409': exactly({ message: text }),
  'DELETE /webmcp/custom-tools/{id} 204': {},
  'DELETE /webmcp/custom-tools/{id} 404': exactly({ message: text }),
  'POST /webmcp/invoke 200': exactly({ invocation_id: text, status }, { output: {}, error_text: text }),
  'POST /webmcp/invoke 400': exactly({ message: text }),
  'POST /webmcp/invoke 404': exactly({ message: text }),
  'POST /webmcp/invoke 504': exactly({ code: { const: 'outcome_unknown' }, message: text }, { invocation_id: text }),
};

const ajv = new Ajv2020();

/** How an answer departs from the contract: nothing, when it keeps to it. */
export function kernelFaults(route, { status, body }) {
  const schema = ANSWERS[`${route} ${status}`];
  if (!schema) return [`${route} has no status ${status}`];
  return ajv.validate(schema, body) ? [] : ajv.errors;
}
