export default [{ entryPoints: ['src/agent/index.ts'], outfile: 'dist/agent.js', format: 'esm' }];
