/** Each definition refers twice to the one before, so that written out it doubles with each. */
export function doubling(levels) {
  const ref = (level) => ({ $ref: `#/$defs/d${level}` });
  const $defs = { d0: { type: 'string' } };
  for (let level = 1; level <= levels; level++)
    $defs[`d${level}`] = { type: 'object', properties: { a: ref(level - 1), b: ref(level - 1) } };
  return { type: 'object', $defs, properties: { tree: ref(levels) } };
}

/** Rules that are stated in words, each after a phrase for every level above it. */
export function wordy(rules) {
  let schema = { allOf: Array.from({ length: rules }, () => ({ const: 1 })) };
  for (let level = 0; level < 55; level++) schema = { additionalProperties: schema };
  return { type: 'object', properties: { value: schema } };
}

/** Property names that all have the same nearest name. */
export function namesakes(count) {
  const names = Array.from({ length: count }, (_, n) => String.fromCodePoint(0x4e00 + n));
  return { type: 'object', properties: Object.fromEntries(names.map((name) => [name, {}])), required: names };
}
