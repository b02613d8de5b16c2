// Globals that few tools use. Parsing them takes longer than evaluating a tool's file, so it waits for their first use.
export { default as structuredClone } from '@ungap/structured-clone';
export { Buffer } from 'buffer/index.js';
