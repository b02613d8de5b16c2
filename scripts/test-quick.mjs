// `npm run test:quick`: a few tests for each folder of src/. Any paths given are run as well.
import { QUICK_TESTS } from '../test/suite.mjs';

process.argv.push('test/suite.test.ts', ...new Set(Object.values(QUICK_TESTS).flat()));
await import('./test.mjs');
