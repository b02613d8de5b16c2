// Loaded into every Node process of a test. It copies what the debug log says of a listener that threw into a file,
// which setup.ts reads, and keeps it out of the stderr that tests compare.
const { appendFileSync } = require('node:fs');

const write = process.stderr.write.bind(process.stderr);
process.stderr.write = (chunk, ...rest) => {
  const file = process.env.PAGEWIRE_TEST_LISTENER_ERRORS;
  if (!file || typeof chunk !== 'string' || !chunk.startsWith('PAGEWIRE:LISTENER')) return write(chunk, ...rest);
  appendFileSync(file, chunk);
  return true;
};
