import { readFileSync } from 'node:fs';
import variant from '@jitl/quickjs-wasmfile-release-sync';
import {
  newQuickJSWASMModuleFromVariant,
  newVariant,
  type QuickJSContext,
  type QuickJSSyncVariant,
} from 'quickjs-emscripten-core';
import { MAX_SANDBOX_MEMORY } from '../protocol.js';

const PAGE_SIZE = 65_536;
/** The smallest memory, in WebAssembly pages, that this build of QuickJS accepts. */
const FIRST_PAGES = 256;
const STACK_SIZE = 1_048_576;

const readBundledFile = (name: string): Buffer<ArrayBuffer> => readFileSync(new URL(name, import.meta.url));
const wasmModule = new WebAssembly.Module(readBundledFile('quickjs.wasm'));

/** The bundle of ../quickjs/main.ts, which runs in QuickJS before a tool's source. */
export const SANDBOX_RUNTIME_SOURCE = readBundledFile('runtime.js').toString();
/** The bundle of ../quickjs/libraries.ts, which QuickJS loads on first use. */
export const SANDBOX_LIBRARIES_SOURCE = readBundledFile('libraries.js').toString();

/**
 * Creates QuickJS with no module loader, in a WebAssembly instance of its own. A job therefore finds nothing of the
 * previous one, not even in freed memory, and nothing has to be disposed of.
 */
export async function createQuickJsContext(onFull: () => void): Promise<QuickJSContext> {
  // QuickJS's own limit on memory does not add up what is allocated in WebAssembly.
  const wasmMemory = new WebAssembly.Memory({ initial: FIRST_PAGES, maximum: MAX_SANDBOX_MEMORY / PAGE_SIZE });
  const grow = wasmMemory.grow.bind(wasmMemory);
  wasmMemory.grow = (pages) => {
    if (wasmMemory.buffer.byteLength + pages * PAGE_SIZE > MAX_SANDBOX_MEMORY) onFull();
    return grow(pages);
  };
  // The package's types describe its CommonJS build.
  const chosen = newVariant(variant as unknown as QuickJSSyncVariant, { wasmModule, wasmMemory });
  const runtime = (await newQuickJSWASMModuleFromVariant(chosen)).newRuntime({ maxStackSizeBytes: STACK_SIZE });
  return runtime.newContext();
}
