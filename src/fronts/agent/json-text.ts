// `JSON.parse` rounds a long number, such as an id, so this reads the text itself. It has to be valid JSON.

/** Splits JSON into strings, other values and punctuation. An empty object or array is one token. */
function tokensOf(json: string): string[] {
  return json.match(/"[^"\\]*(?:\\.[^"\\]*)*"|[\w.+-]+|\{\s*\}|\[\s*\]|\S/g) ?? [];
}

/** Deeper levels are not indented further, or the text could grow by the square of its depth. */
const MAX_INDENTS = 20;

/** Indents valid JSON text as `JSON.stringify` would, but leaves every value as it was written. */
export function formatJsonText(json: string): string {
  let depth = 0;
  const newLine = (change: number): string => {
    depth += change;
    return `\n${'  '.repeat(Math.min(depth, MAX_INDENTS))}`;
  };
  const laidOut = tokensOf(json).map((token) => {
    if (token === '{' || token === '[') return token + newLine(1);
    if (token === '}' || token === ']') return newLine(-1) + token;
    if (token === ',') return token + newLine(0);
    return token === ':' ? ': ' : token;
  });
  return laidOut.join('');
}
