// What the formats of a scripted model share: the pieces of a stream, and the rules that every provider has.
import assert from 'node:assert/strict';
import Ajv from 'ajv/dist/2020.js';

const ajv = new Ajv({ strict: false });
/** Cuts text into the fragments of a stream. */
export const pieces = (text = '', size = 7) => text.match(new RegExp(`[^]{1,${size}}`, 'gu')) ?? [];
export const argsOf = ({ args = {} }) => (typeof args === 'string' ? args : JSON.stringify(args));

/** Takes one fragment of each list in turn, as parallel calls may arrive. */
export const interleave = (lists) =>
  Array.from({ length: Math.max(0, ...lists.map(({ length }) => length)) }, (_, at) =>
    lists.flatMap((list) => list.slice(at, at + 1)),
  ).flat();

export function checkTools(tools) {
  assert.equal(new Set(tools.map(({ name }) => name)).size, tools.length, 'tool names must be unique');
  for (const { name, description, schema } of tools) {
    assert.match(name, /^[a-zA-Z0-9_-]{1,64}$/);
    assert.ok(description.trim(), 'a tool needs a description');
    assert.equal(schema.type, 'object');
    assert.ok(ajv.validateSchema(schema), 'the schema must be valid');
    for (const keyword of ['oneOf', 'anyOf', 'allOf', 'enum', 'not']) assert.ok(!(keyword in schema));
    for (const key of Object.keys(schema.properties)) assert.match(key, /^[a-zA-Z0-9_.-]{1,64}$/);
  }
  return tools;
}

export const functionTools = (tools) =>
  checkTools(
    tools.map(({ function: { name, description, parameters } }) => ({ name, description, schema: parameters })),
  );

/** Takes turns as { role, text, calls } and { role: 'tool', id, text }. Each call needs its result, next and in order. */
export function checkHistory(turns) {
  const seen = new Set();
  let owed = [];
  for (const { role, id, text, calls = [] } of turns) {
    if (role === 'tool') assert.equal(id, owed.shift(), 'a result must answer the next open call');
    else {
      assert.deepEqual(owed, [], 'every call needs a result');
      owed = calls.map((call) => call.id);
    }
    assert.ok(text?.trim() || calls.length, 'a message may not be empty');
    for (const call of calls) {
      assert.ok(call.id && !seen.has(call.id) && seen.add(call.id), 'call ids must be unique');
      assert.match(call.name, /^[a-zA-Z0-9_-]{1,64}$/);
      assert.equal(call.input?.constructor, Object, 'arguments must be an object');
    }
  }
  assert.deepEqual(owed, [], 'every call needs a result');
  assert.equal(turns[0].role, 'user');
  assert.notEqual(turns.at(-1).role, 'assistant', 'there is nothing to answer');
  return turns;
}

const MAGIC = { 'image/png': 'iVBOR', 'image/jpeg': '/9j/', 'image/gif': 'R0lGOD', 'image/webp': 'UklGR' };

export function checkImage({ mimeType, data }) {
  assert.ok(MAGIC[mimeType] && data.startsWith(MAGIC[mimeType]), "an image's type must match its bytes");
  return { mimeType, data };
}

export function imageAt(url) {
  const [, mimeType, data] = /^data:([^;]+);base64,(.+)$/.exec(url);
  return checkImage({ mimeType, data });
}

export const namedEvents = (events) => events.map((data) => `event: ${data.type}\ndata: ${JSON.stringify(data)}\n\n`);
