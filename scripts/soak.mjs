// `npm run soak`: the long form of the soak test. SOAK_CALLS and SEED change its size and its plan.
process.env.SOAK_CALLS ??= '100000';
process.argv.push('test/soak');
await import('./test.mjs');
