// Every limit, in one place; docs/limits.md lists them all. Text is measured in characters, as JSON.
// They are separate constants so that a page bundle carries only those that it uses.

export const MAX_TOOLS_PER_DOCUMENT = 5000;
export const MAX_NAME_LENGTH = 256;
export const MAX_DESCRIPTION_SIZE = 32_768;
export const MAX_SCHEMA_SIZE = 262_144;
export const MAX_SCHEMA_DEPTH = 64;
export const MAX_LIST_SIZE = 4_194_304;
export const MAX_INPUT_SIZE = 4_194_304;
export const MAX_VALUE_DEPTH = 256;
/** Below the 10 MiB at which MCP clients drop a stdio connection. In UTF-8 bytes where it leaves as MCP. */
export const MAX_RESULT_SIZE = 8_388_608;
export const MAX_CHANGES_PER_SECOND = 20;
export const MAX_NAMES_PER_ORIGIN = 20_000;
export const MAX_FRAMES_PER_PAGE = 200;
export const MAX_PAGES = 500;
export const MAX_PENDING_CALLS_PER_PAGE = 1000;
export const MAX_VALIDATION_MS = 250;
/** How long a site's registry may take to list its tools. */
export const MAX_LISTING_MS = 2000;
